sites:
  - url: example.org
    timezone: UTC

# error 3: timezone: this is no site's key; write it at the start of a line, with no indent
