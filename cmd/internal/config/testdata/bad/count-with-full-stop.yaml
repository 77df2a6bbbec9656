sites:
  - url: example.org
    max_pages: 1.000

# error 3: max_pages: "1.000" won't do; write a whole number, 1 or more
