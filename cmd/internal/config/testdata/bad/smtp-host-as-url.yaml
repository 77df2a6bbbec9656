smtp: {host: 'smtp://ann:hunter2@mail', from: a@example.org}

# error 1: host: this is more than a host; write one such as mail.example.org, and use the keys tls, username and password
