sites:
  - url: example.org
---
url: example.com

# error 4: a second YAML document starts here; remove the "---" (for a urlwatch file, run whatsnew import)
