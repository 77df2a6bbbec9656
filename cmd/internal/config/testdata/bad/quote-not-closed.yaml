sites:
  - url: example.org
    name: "news
    depth: 1

# error 3: this is not valid YAML (found unexpected end of stream); check the indentation and the quotes here and just above
