sites:
  - url: example.org
    headers: {X-Key:hunter2}

# error 3: headers: a name may hold letters, digits and dashes, and its colon needs a space after it
