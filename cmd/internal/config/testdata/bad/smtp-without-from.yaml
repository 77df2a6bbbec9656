smtp: {host: mail}

# error 1: smtp: there is no from; add the sender's address, as in from: news@example.org
