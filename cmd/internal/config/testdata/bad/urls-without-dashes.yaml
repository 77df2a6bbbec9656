sites:
  https://example.org/
  https://example.com/

# error 2: url: this holds several addresses; give each a line of its own that starts with "- "
