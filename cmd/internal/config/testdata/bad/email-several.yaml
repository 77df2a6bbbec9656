smtp: {host: mail.example.org, from: news@example.org}
subscriptions:
  - email: a@example.org, b@example.org

# error 3: email: this takes one address; give each reader a subscription of their own
