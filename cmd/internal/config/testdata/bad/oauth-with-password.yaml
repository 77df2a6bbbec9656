smtp:
  host: mail.example.org
  from: a@example.org
  username: a
  password: hunter2
  oauth: {token_url: "https://example.org/token", client_id: a, client_secret: hunter2}

# error 6: oauth: this takes the place of password; remove either
