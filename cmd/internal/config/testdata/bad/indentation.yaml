sites:
  - url: example.org
   depth: 1

# error 3: this is not valid YAML (did not find expected '-' indicator); check the indentation and the quotes here and just above
