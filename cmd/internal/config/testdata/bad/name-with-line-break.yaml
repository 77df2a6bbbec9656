sites:
  - url: example.org
    name: "a\nb"

# error 3: name: a name is one line of at most 500 bytes; shorten it
