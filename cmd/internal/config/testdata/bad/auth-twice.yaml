sites:
  - url: https://ann:hunter2@example.org/
    auth: {username: bob}

# error 3: auth: the url has a user name too; keep one of them
