sites:
  - url: example.org
    timeout: 0

# error 3: timeout: "0" is no time at all; write a duration such as 60s or 7d
