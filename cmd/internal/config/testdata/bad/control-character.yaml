sites:
  - url: example.org
    name: ab

# error 3: the line holds a control character; remove it
