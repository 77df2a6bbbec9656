sites:
  - url: example.org
    ca_file: /dev/null

# error 3: ca_file: /dev/null is not a PEM file; convert it with openssl
