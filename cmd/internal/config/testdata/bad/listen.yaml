web:
  listen: everywhere

# error 2: listen: "everywhere" is not an address to listen on; write one such as "127.0.0.1:8080", ":8080" for every interface, or off
