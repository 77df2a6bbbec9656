smtp:
  host: mail.example.org
  from: a@example.org
  helo: my host

# error 4: helo: "my host" is not a host name; write this machine's, such as news.example.org
