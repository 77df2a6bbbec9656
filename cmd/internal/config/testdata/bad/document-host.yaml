sites:
  - url: example.org
    document_hosts: not a host

# error 3: document_hosts: "not a host" is not a host; write one such as cdn.example.org or "*.example.org"
