sites:
  - url: example.org
    strict: maybe

# error 3: strict: "maybe" is neither true nor false; write true or false
