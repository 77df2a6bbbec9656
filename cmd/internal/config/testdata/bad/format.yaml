subscriptions:
  - webhook: https://hooks.example.org/in
    format: telegram

# error 3: format: "telegram" is not one of the choices; write json, slack, discord, teams, ntfy or apprise
