smtp: {host: mail.example.org, from: news@example.org}
subscriptions:
  - ann

# error 3: subscriptions: expected keys with values, such as email: team@example.org, with a space after each colon
