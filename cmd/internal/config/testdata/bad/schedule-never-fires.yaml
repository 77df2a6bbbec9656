sites:
  - url: example.org
    schedule: 0 0 30 2 *

# error 3: schedule: "0 0 30 2 *" never fires, as there is no such date; check the day and the month
