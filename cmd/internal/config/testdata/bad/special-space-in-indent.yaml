sites:
  - example.org

# error 2: the line is indented with a special space (U+00A0), as text copied from a web page can be; use ordinary spaces
