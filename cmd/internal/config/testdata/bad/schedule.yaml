sites:
  - url: example.org
    schedule: sometimes

# error 3: schedule: "sometimes" is not a schedule; write "@every 6h", "@daily" or five cron fields, such as "0 8 * * MON"
