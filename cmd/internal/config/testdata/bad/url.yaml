sites:
  - url: ftp://example.org/

# error 2: url: "ftp:" addresses can't be watched; write one that starts with https:// or http://
