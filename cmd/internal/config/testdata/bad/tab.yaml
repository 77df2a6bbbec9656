sites:
	- example.org

# error 2: the line is indented with a tab; YAML needs spaces
