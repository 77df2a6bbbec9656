sites:
  - url: example.org
    depth: [1, 2]

# error 3: depth: expected one value, not a list
