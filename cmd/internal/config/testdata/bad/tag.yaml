sites:
  - url: example.org
    auth: {username: ann, password: !secret hunter2}

# error 3: auth: password: a value that starts with ! needs quotes; for a secret, write ${NAME}
