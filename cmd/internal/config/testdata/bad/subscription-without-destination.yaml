subscriptions:
  - name: team

# error 2: the subscription has no destination; add email or webhook
