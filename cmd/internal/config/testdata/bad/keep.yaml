sites:
  - url: example.org
    keep: never

# error 3: keep: "never" is not a time to keep changes; write forever, or a duration such as 90d or 2y
