database: mysql://ann:hunter2@db/news

# error 1: database: this is not a PostgreSQL address; write one such as postgres://user@host/name, or leave the key out for a private database
