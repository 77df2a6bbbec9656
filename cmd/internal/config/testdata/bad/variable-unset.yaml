sites:
  - url: example.org
    auth: {username: ann, password: '${WHATSNEW_UNSET}'}

# error 3: auth: password: ${WHATSNEW_UNSET} is not set; put it in the environment, or in a systemd credential of that name
