sites:
  - url: example.org
    depth: -1

# error 3: depth: "-1" won't do; write a whole number, 0 or more
