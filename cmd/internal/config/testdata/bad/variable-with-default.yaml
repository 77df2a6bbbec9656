sites:
  - url: example.org
    depth: ${DEPTH:-2}

# error 3: depth: a variable is written ${NAME}, with letters, digits, _, - and . and no default; for a literal ${ write $${
