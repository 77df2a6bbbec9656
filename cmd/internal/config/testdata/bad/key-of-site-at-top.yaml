url: example.org

# error 1: url: this is a site's key; indent it under "sites:", or under "defaults:" for all of them
