smtp:
  host: mail.example.org
  from: a@example.org
  username: a
  oauth: {token_url: "http://example.org/token", client_id: a, client_secret: hunter2}

# error 5: oauth: token_url: the client's secret would be sent unencrypted; write the https address
