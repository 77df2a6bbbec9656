sites:
  - url: example.org
  -url: example.com

# error 3: write a space after the "-"
