sites:
  - url: https://example.org/
    login: {url: /login, username: ann}

# error 3: login: there is no password; add one
