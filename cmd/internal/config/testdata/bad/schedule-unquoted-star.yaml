sites:
  - url: example.org
    schedule: */5 * * * *

# error 3: this schedule needs quotes; write schedule: "*/5 * * * *"
