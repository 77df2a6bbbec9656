sites:
  - url: example.org
    email: a@example.org

# error 3: email: this is a subscription's key; put it under "subscriptions:", with sites: to say which it is for
