retrieval:
  neighbours: 4
