sites:
  - url: example.org
    max_size: big

# error 3: max_size: "big" is not a size; write one such as 500KB or 32MB
