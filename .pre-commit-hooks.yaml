- id: m2ts-check
  name: m2ts summarize --check
  description: List the public Python and Java functions that lack documentation.
  entry: m2ts summarize --check
  language: python
  files: \.(py|pyw|java)$
  require_serial: true  # a file is judged with the others, which may hold its base classes
