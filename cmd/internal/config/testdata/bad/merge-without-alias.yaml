sites:
  - url: example.org
    <<: base

# error 2: << needs the alias of another entry, such as *base
