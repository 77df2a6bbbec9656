sites:
  - url: https://example.org/
    render: true
    steps:
      - click: #more
      - clik: .more
      - fill: .q
      - {click: .a, wait: .b}
      - {wait: .a, with: hunter2}
      - wait: 5s
      - click: //a

# error 5: steps: click: the value is empty, as YAML takes an unquoted # for the start of a comment; put it in quotes, as in "#main"
# error 6: unknown key "clik" (did you mean "click"?)
# error 7: steps: there is nothing to fill in; add the text, as in {fill: "#search", with: tea}
# error 8: steps: a step has one action, and this has click and wait; start each with "- "
# error 9: steps: with belongs to fill, not to wait; remove it
# error 10: steps: wait: this waits for an element, not for a time; write the CSS selector of what is to appear
# error 11: steps: click: "//a" is XPath; write a CSS selector
