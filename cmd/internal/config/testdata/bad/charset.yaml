sites:
  - url: https://example.org/
    charset: ansi

# error 3: charset: "ansi" is no charset that browsers read; write one such as utf-8, windows-1252, iso-8859-2 or shift_jis
