sites:
  - url: example.org
    name: café

# error 3: the file is not UTF-8 text; save it as UTF-8
