sites:
  - url: example.org
    select: 'div['

# error 3: select: "div[" is not a CSS selector (XPath starts with / or a bracket): expected identifier, found EOF instead
