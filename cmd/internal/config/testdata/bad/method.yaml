sites:
  - url: https://example.org/
    method: PUT

# error 3: method: "PUT" is not one of the choices; write GET or POST
