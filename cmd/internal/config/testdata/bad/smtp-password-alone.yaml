smtp: {host: mail, from: a@example.org, password: hunter2}

# error 1: password: there is no username to go with it; add one
