smtp: {from: a@example.org}

# error 1: smtp: there is no host; add the mail server's, as in host: mail.example.org
