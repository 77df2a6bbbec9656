sites:
  - url: example.org
    name:
      depth: 1

# error 3: name: expected one value, not keys; check the indentation, and put text with ": " or { } in quotes
