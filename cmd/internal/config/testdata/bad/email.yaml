smtp: {host: mail.example.org, from: news@example.org}
subscriptions:
  - email: ann

# error 3: email: "ann" is not an email address; write it as name@example.org or Name <name@example.org>
