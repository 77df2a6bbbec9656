sites:
  - url: https://example.org/
    login: {url: "ftp://example.org/", password: hunter2}

# error 3: login: url: this is not an http or https address; write one such as https://example.org/path
