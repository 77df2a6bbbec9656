smtp: {host: mail.example.org, from: news@example.org}
subscriptions:
  - email: a@example.org
  - email: a@example.org

# error 4: this subscription and the one on line 3 are both named "a@example.org"; give each a name of its own
