https://example.org/
https://example.com/

# error 1: expected keys with values, such as sites: [example.org], with a space after each colon
