sites:
  - url: example.org
    wait_for: .ready

# error 3: wait_for: this works only in the browser; add render: true
