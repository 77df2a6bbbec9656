sites:
  - url: example.org
    exclude: |
      /a/*
      /b/*

# error 3: exclude: these lines would be read as one value; start each with "- ", or write the one value on one line
