contact: "a\nb"

# error 1: contact: this goes into a header, so it must be one line; write an address such as mailto:ops@example.org
