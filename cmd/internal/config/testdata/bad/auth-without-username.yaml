sites:
  - url: example.org
    auth: {password: hunter2}

# error 3: auth: there is no username; add one, or username: "" if the site wants none
