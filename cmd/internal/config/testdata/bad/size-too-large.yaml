sites:
  - url: example.org
    max_size: 5GB

# error 3: max_size: "5GB" is out of range; write a size above 0 and up to 1GB
