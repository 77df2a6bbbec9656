sites:
  - url: example.org
    proxy: ftp://ann:hunter2@proxy

# error 3: proxy: this is not a proxy's address; write one such as http://proxy.example.org:3128 or socks5://127.0.0.1:1080
