sites:
  - url: example.org
    scope: domain

# error 3: scope: "domain" is not one of the choices; write path or host
