sites:
  - url: example.org
    ignore_text: '(views'

# error 3: ignore_text: "(views" is not a regular expression: error parsing regexp: missing closing ): `(views` (put \ before a character to match it as it is)
