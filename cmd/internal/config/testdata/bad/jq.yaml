sites:
  - url: example.org
    jq: '.plans['

# error 3: jq: ".plans[" is not a jq program: unexpected EOF
