sites:
  - url: https://example.org/
    body: hunter2

# error 3: body: only a POST has a body; add method: POST
