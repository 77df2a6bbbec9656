sites:
  - url: example.org
    ignore: [nav, #ads]
    depth: 1

# error 3: inside [ ] or { }, a value with # needs quotes
