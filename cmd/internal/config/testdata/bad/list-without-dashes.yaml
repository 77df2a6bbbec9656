sites:
  - url: example.org
    ignore:
      .ad
      .menu

# error 3: ignore: these lines would be read as one value; start each with "- ", or write the one value on one line
