subscriptions:
  - webhook: https://hooks.example.org/in
    format: slack
    template: /dev/null

# error 4: template: a template takes the place of format; remove either
