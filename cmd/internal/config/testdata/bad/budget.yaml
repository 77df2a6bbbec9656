sites:
  - url: example.org
    budget: 1

# error 3: budget: "1" won't do; write auto, 0 for no limit, or a number of requests, 2 or more
