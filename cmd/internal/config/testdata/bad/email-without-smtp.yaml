subscriptions:
  - email: a@example.org

# error 2: email: there is no mail server to send through; add smtp: {host: mail.example.org, from: news@example.org}
