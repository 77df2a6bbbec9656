sites:
  - url: example.org
    ignore_text: "\d+ views"

# error 3: inside double quotes a backslash starts an escape; use single quotes, as in 'Seen by \d+'
