sites:
  - url: example.org
    delay: 5

# error 3: delay: 5 has no unit; write 5s, 5m, 5h or 5d
