sites:
  - url: https://example.org/
    steps: [{scroll: end}]
    screenshot: true

# error 3: steps: this works only in the browser; add render: true
# error 4: screenshot: this works only in the browser; add render: true
