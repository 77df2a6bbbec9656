timezone: UTC

# error 1: a special space (U+00A0) follows "timezone:", as in text copied from a web page; use an ordinary space
