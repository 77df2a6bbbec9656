subscriptions:
  - webhook: https://example.org/
    when:
      - {}
      - added: "(in stock"
      - below: 1,250
      - {below: 10, above: 20}
      - in stock

# error 4: when: there is no condition; add one of added, removed, numbers: true, below and above, or remove it
# error 5: when: added: error parsing regexp: missing closing ): `(in stock`; to match one of ( ) [ ] + * ? $ itself, put \ before it
# error 6: when: below: "1,250" is not a plain number; write one such as 40 or 1250.50, with no unit and no comma
# error 7: when: no value is both below 10 and above 20; for either, write a list: [{below: 10}, {above: 20}]
# error 8: when: expected keys with values, such as {added: in stock} or {below: 40}, with a space after each colon
