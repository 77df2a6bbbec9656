sites:
  - url: example.org
    connections: 1000

# error 3: connections: "1000" won't do; write a whole number from 1 to 256
