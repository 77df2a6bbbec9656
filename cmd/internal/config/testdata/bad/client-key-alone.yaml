sites:
  - url: example.org
    client_key: my.key

# error 3: client_key: there is no client_cert to go with it; add one
