sites:
  - url: example.org
    auth: ann:hunter2

# error 3: auth: expected keys with values, such as {username: ann, password: ...}, with a space after each colon
