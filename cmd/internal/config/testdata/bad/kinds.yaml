smtp: {host: mail.example.org, from: news@example.org}
subscriptions:
  - email: a@example.org
    kinds: [updated]

# error 4: kinds: "updated" is not one of the choices; write new, changed, removed, moved, sitewide, failing, recovered or notice
