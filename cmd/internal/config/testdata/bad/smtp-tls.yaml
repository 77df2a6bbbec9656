smtp: {host: mail, from: a@example.org, tls: true}

# error 1: tls: "true" is not one of the choices; write starttls, tls or none
