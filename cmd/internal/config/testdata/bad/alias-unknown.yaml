sites:
  - url: example.org
    exclude: *print

# error 3: a value that starts with * needs quotes, unless it names an anchor (&name) above it
