sites:
  - url: https://example.org/
    method: POST
    depth: 0
    render: true

# error 3: method: the browser can't start with a POST; remove render, or fill in the form with steps
