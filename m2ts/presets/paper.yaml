# Each system as its authors trained it, with nothing added: for M2TS, Section 4.2. It wants a GPU.
# The `defaults` in each architecture's module say what `auto` stands for.
split:
  dedup: exact  # Section 4.1
subtokens:
  max_code: auto
  max_summary: auto
  vocabulary: auto
  min_count: auto
parse:
  java_parser: javalang  # its trees have Table 1's sizes
  max_nodes: auto
embed:
  model: google-bert/bert-base-uncased
  precision: auto
sbt:
  max_length: auto
paths:
  max_paths: 200
model:
  defaults: paper
  d_model: auto
  d_ff: auto
  dropout: auto
train:
  optimizer: auto
  momentum: auto
  weight_decay: 0.0
  warmup: auto
  schedule: auto
  decay: auto
  clip: auto
  label_smoothing: 0.0
  batch_size: auto
  epochs: auto
  max_steps: null
  patience: auto
decode:
  beam: auto
  min_length: 1
  max_length: auto
  no_repeat: 0
