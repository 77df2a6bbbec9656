sites:
  - url: example.org
    name: ${NAME}

# error 3: name: a name is stored and shown, so it can't come from a variable; write it out
