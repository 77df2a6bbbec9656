sites:
  - url: example.org
    select: “#main”

# error 3: select: the value is in curly quotes, which YAML takes as part of it; use straight ones (")
