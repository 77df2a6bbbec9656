database: postgres://ann:hunter2/x@db/news

# error 1: database: the address is malformed; percent-encode the password, or give it as ${NAME}
