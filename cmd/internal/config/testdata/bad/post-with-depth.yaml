sites:
  - url: https://example.org/
    method: POST

# error 3: method: POST is for one page; add depth: 0
