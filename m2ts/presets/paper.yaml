# Section 4.2 to the letter, with nothing added. It wants a GPU.
split:
  dedup: exact  # Section 4.1
subtokens:
  max_code: 150
  max_summary: 50
  min_count: 1
parse:
  java_parser: javalang  # its trees have Table 1's sizes
  max_nodes: 100
embed:
  model: google-bert/bert-base-uncased
  precision: auto
model:
  d_model: 512
  d_ff: 2048
  heads: 8
  layers: 6
  dropout: 0.2
  copying: false
train:
  optimizer: sgd
  learning_rate: 0.0001
  momentum: 0.99  # the paper gives none; this is its authors'
  weight_decay: 0.0
  warmup: 0
  schedule: constant
  clip: 0.0
  label_smoothing: 0.0
  epochs: 200
  max_steps: null
decode:
  min_length: 1
  max_length: 50
  no_repeat: 0
