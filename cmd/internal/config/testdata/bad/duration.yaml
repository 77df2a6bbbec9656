sites:
  - url: example.org
    timeout: soon

# error 3: timeout: "soon" is not a duration; write one such as 500ms, 30s, 15m, 6h or 7d
