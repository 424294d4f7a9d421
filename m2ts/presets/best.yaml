# The highest scores so far on JAH's validation rows. A wider model scored no higher on 14,000 pairs.
retrieval:
  neighbours: 4  # the model folder then carries the training summaries
model:
  dropout: 0.15
train:
  max_steps: null
decode:
  max_length: 80  # a neighbour's summary may be right, and long
  samples: 24
