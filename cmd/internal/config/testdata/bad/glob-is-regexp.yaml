sites:
  - url: example.org
    exclude: ^/old/.*

# error 3: exclude: "^/old/.*" is a regular expression; write a glob, in which * matches anything: "/docs/*" or "*.pdf"
