defaults:
  login: {url: "https://example.org/login", password: hunter2}

# error 2: login: this can't be a default; set it on each site that needs it
