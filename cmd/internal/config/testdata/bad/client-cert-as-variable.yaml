sites:
  - url: example.org
    client_cert: ${PASSWORD}

# error 3: client_cert: open ${PASSWORD}: no such file or directory
