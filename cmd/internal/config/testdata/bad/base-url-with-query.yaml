web:
  base_url: https://example.org/?a=1

# error 2: base_url: links are built on this, so it can have no password, query or fragment; write one such as https://example.org/news
