subscriptions:
  - webhook: https://hooks.example.org/in
    template: /nonexistent/body.tmpl

# error 3: template: /nonexistent/body.tmpl can't be read: no such file or directory
