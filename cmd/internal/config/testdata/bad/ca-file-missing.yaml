sites:
  - url: example.org
    ca_file: /nonexistent/ca.pem

# error 3: ca_file: open /nonexistent/ca.pem: no such file or directory
