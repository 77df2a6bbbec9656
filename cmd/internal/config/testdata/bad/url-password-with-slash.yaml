sites:
  - url: https://ann:hunter2/x@example.org/

# error 2: url: this is not an address; if it holds a password, move that to auth
