email: a@example.org

# error 1: email: this is a subscription's key; indent it under "subscriptions:"
