sites:
  - url: example.org
    url: example.com

# error 3: "url" is given twice; remove one, or start a new entry with "- "
