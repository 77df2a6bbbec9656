subscriptions:
  - webhook: https://hooks.example.org/in
    secret: whsec_hunter2!

# error 3: secret: a webhook's secret is whsec_ and then base64; make one with: echo whsec_$(openssl rand -base64 32)
