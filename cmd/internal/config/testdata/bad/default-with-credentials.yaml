defaults:
  headers: {X-Key: hunter2}

# error 2: headers: this can't be a default; set it on each site that needs it
