sites:
  - url: example.org
    ca_file: /nonexistent/ca.pem

# error 3: ca_file: /nonexistent/ca.pem can't be read: no such file or directory
