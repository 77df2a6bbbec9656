database: ${EMPTY}

# error 1: database: its variable is empty; give it a value, or remove the key
