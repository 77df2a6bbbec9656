sites:
  - url: example.org
    depth:2
    name: a

# error 3: write a space after "depth:"
