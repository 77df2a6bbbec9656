sites:
  - url: https://example.org/
    login: {url: "http://example.org/login", password: hunter2}

# error 3: login: url: the site is https, and this would send its password unencrypted; write the form's https address
