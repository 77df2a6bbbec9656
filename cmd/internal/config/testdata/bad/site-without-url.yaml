sites:
  - name: news

# error 2: the site has no url; add one, such as url: https://example.org/
