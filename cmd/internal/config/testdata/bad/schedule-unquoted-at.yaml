sites:
  - url: example.org
    schedule: @daily

# error 3: this schedule needs quotes; write schedule: "@daily"
