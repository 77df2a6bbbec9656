subscriptions:
  - webhook: slack://hunter2

# error 2: webhook: this is not an http or https address; write one such as https://example.org/path
