sites:
  - url: https://example.org/
    login: {url: "/login?key=${PASSWORD}", password: hunter2}

# error 3: login: url: the form's address is shown when signing in fails, so its path can't hold a variable; write it out
