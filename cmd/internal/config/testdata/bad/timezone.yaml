timezone: Mars/Olympus

# error 1: timezone: unknown time zone "Mars/Olympus"; write an IANA name, such as Europe/Berlin, America/New_York or UTC
