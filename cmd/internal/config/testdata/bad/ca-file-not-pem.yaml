sites:
  - url: example.org
    ca_file: /dev/null

# error 3: ca_file: /dev/null holds no certificate in PEM form; convert a DER file with `openssl x509 -inform der`
