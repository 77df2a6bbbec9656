sites:
  - url: example.org
    depth: ${PASSWORD}

# error 3: depth: the value of ${PASSWORD} is not valid here; write a whole number, 0 or more
