sites:
  - url: example.org
  - url: example.org/

# error 3: this site and the one on line 2 are both named "example.org"; give each a name of its own
