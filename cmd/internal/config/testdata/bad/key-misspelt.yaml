sites:
  - url: example.org
    shedule: daily

# error 3: unknown key "shedule" (did you mean "schedule"?)
