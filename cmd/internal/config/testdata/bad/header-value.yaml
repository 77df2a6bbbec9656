sites:
  - url: example.org
    headers: {X-Key: "hunter2\nb"}

# error 3: headers: X-Key: the value holds a line break or another control character; write it on one line
