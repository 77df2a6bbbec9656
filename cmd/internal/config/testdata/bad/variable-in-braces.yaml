sites:
  - url: example.org
    auth: {username: ann, password: ${PASSWORD}}

# error 3: inside [ ] or { }, a value with ${PASSWORD} needs quotes
