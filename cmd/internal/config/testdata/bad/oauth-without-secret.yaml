smtp:
  host: mail.example.org
  from: a@example.org
  oauth: {token_url: "https://example.org/token", client_id: a}

# error 4: oauth: there is no username to go with it; add the mailbox's address
# error 4: oauth: there is nothing to get a token with; add client_secret, refresh_token or both
