sites:
  - url: example.org
    name: News: local

# error 3: a value with ": " in it needs quotes
