sites:
  - url: example.org
    name: docs
smtp: {host: mail.example.org, from: news@example.org}
subscriptions:
  - email: a@example.org
    sites: [dcos]

# error 7: sites: this file has no site named "dcos" (did you mean "docs"?)
