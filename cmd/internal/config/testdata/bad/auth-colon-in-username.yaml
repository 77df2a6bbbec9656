sites:
  - url: example.org
    auth: {username: 'ann:hunter2'}

# error 3: auth: username: basic authentication allows no colon here; put the password under password
