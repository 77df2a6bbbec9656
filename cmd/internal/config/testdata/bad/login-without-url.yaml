sites:
  - url: https://example.org/
    login: {username: ann, password: hunter2}

# error 3: login: there is no url; add the address of the page that has the form
