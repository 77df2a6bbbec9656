sites:
  - url: example.org
    render: true
    wait_for: //div

# error 4: wait_for: "//div" is XPath; write a CSS selector
