smtp: {host: mail.example.org, from: news@example.org}
subscriptions:
  - email: a@example.org
    webhook: https://example.org/hunter2

# error 4: webhook: a subscription has one destination, and this one has email too; make two subscriptions
