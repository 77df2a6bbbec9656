sites:
  - url: example.org
    max_size: 32

# error 3: max_size: 32 would be bytes; write the unit, as in 500KB or 32MB
