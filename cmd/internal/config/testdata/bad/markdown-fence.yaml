```yaml
sites:
  - url: example.org
```

# error 1: the ``` is Markdown, copied with an example; remove the line
