sites:
  - url: example.org
    auth: {username: ann, password:hunter2}

# error 3: write a space after "password:"
