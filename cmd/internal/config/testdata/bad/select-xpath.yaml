sites:
  - url: example.org
    select: '//div['

# error 3: select: "//div[" is not XPath: expression must evaluate to a node-set
