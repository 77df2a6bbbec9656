smtp: {host: mail.example.org, from: news@example.org}
subscriptions:
  - email: a@example.org
    secret: hunter2

# error 4: secret: this is for webhooks, not email; remove it
