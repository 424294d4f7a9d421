# Small enough to train on a laptop in a few minutes. params.yaml says what each key means.
split:
  by: auto
  ratios: auto
  seed: 0
  dedup: near
  similarity: 0.7
subtokens:
  max_code: 100
  max_summary: 50
  vocabulary: 50000
  min_count: 5
parse:
  java_parser: tree-sitter
  max_nodes: 48
embed:
  model: google/bert_uncased_L-2_H-128_A-2
  vectors: bert
  precision: float32
retrieval:
  neighbours: 0
adviser:
  model: null
  max_code: 64
  rank: 16
msa:
  scales: 3
  weights: auto
  residual: true
model:
  d_model: 128
  d_ff: 256
  heads: 2
  head_size: 64
  layers: 2
  dropout: 0.1
  ast: true
  decoder: combined
  copying: true
  relative_positions: 0
train:
  optimizer: adamw
  learning_rate: 0.003
  momentum: 0.9
  weight_decay: 0.1
  warmup: 200
  schedule: linear
  clip: 1.0
  label_smoothing: 0.1
  batch_size: 32
  accumulate: 1
  solo_epochs: 0
  epochs: 6
  max_steps: 2800
  patience: 20
  select_by: cider
  precision: auto
  seed: 0
  init_from: null
decode:
  beam: 5
  min_length: 2
  max_length: 30
  length_penalty: 1.0
  no_repeat: 3
  samples: 0
  splices: 0
  batch_size: auto
  precision: auto
