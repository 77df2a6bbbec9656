sites:
  - url: https://example.org/
    public: true
    login: {url: /login, password: hunter2}

# error 3: public: anyone could read what the site's credentials protect (login, auth, headers, client_cert, or a secret in url, body or steps); remove either
