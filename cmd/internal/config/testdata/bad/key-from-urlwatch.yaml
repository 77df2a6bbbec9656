sites:
  - url: example.org
    filter: '#main'
    interval: 1h

# error 3: unknown key "filter" (did you mean "select"?)
# error 4: unknown key "interval" (did you mean "schedule"?)
