sites:
  - url: example.org
    headers:
      - X-Key: hunter2

# error 3: headers: expected keys with values, such as {X-Api-Key: ...}, not a list; remove the dashes or brackets
