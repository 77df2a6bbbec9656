web:
  colour: blue

# error 2: unknown key "colour"; the keys here are listen, token, base_url
