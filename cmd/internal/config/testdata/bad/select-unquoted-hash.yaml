sites:
  - url: example.org
    select: #main

# error 3: select: the value is empty, as YAML takes an unquoted # for the start of a comment; put it in quotes, as in "#main"
