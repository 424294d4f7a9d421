# `plan` writes a file for each stage, with its params and with digests of the code that it imports
# and the data that it reads. A stage runs again when that file or an earlier stage's outs change.
vars:
  - code: m2ts  # in a project that `m2ts init` made, its own models

stages:
  plan:
    cmd: python -m stages.plan
    always_changed: true  # DVC cannot watch a corpus's files alone, nor installed packages
    params: [params.yaml: ]
    deps: ["${code}", stages]
    outs: [build/plan]

  ingest:
    cmd: python -m stages.ingest build/corpus/data.path
    deps: [build/plan/ingest.json]
    outs: [build/corpus/data.path]

  ingest-also:
    foreach: ${data.also}
    do:
      cmd: python -m stages.ingest "build/corpus/${key}" --also "${key}"
      deps: ["build/plan/ingest-also@${key}.json"]
      outs: ["build/corpus/${key}"]

  split:
    cmd: python -m stages.split build/corpus build/split
    deps: [build/plan/split.json, build/corpus]
    outs: [build/split]

  parse:
    cmd: python -m stages.parse build/split/pairs.parquet build/parsed
    deps: [build/plan/parse.json, build/split/pairs.parquet]
    outs: [build/parsed]

  # These four build the inputs that the architecture reads. One that has none leaves a stub.
  subtokens:
    cmd: python -m stages.subtokens build
    deps: [build/plan/subtokens.json, build/parsed/rows.parquet]
    outs: [build/subtokens]

  embed:
    cmd: python -m stages.embed build
    deps: [build/plan/embed.json, build/parsed/rows.parquet]
    outs: [build/embed]

  powers:
    cmd: python -m stages.powers build
    deps: [build/plan/powers.json, build/parsed/rows.parquet]
    outs: [build/powers]

  inputs:
    cmd: python -m stages.inputs build
    deps: [build/plan/inputs.json, build/parsed/rows.parquet]
    outs: [build/inputs]

  audit:
    cmd: python -m stages.audit build metrics/data.json
    deps:
      - build/plan/audit.json
      - build/split
      - build/parsed
      - build/subtokens/facts.json
      - build/embed/facts.json
      - build/powers/facts.json
      - build/inputs/facts.json
    outs: [build/rejects.jsonl]
    metrics:
      - metrics/data.json: {cache: false}

  retrieve:
    cmd: python -m stages.retrieve build/parsed/rows.parquet build/neighbours/neighbours.parquet
    deps: [build/plan/retrieve.json, build/parsed/rows.parquet]
    outs: [build/neighbours]

  train:
    cmd: python -m stages.train build build/model
    deps:
      - build/plan/train.json
      - build/split/seen
      - build/parsed/rows.parquet
      - build/subtokens
      - build/embed
      - build/powers
      - build/inputs
    outs:  # one by one, as `decode` adds its params to the folder
      - build/model/config.json
      - build/model/model.safetensors
      - build/model/vocabulary.json
      - build/model/parts
      - build/loss.tsv  # `score` copies these two to metrics/, as an uncached out here
      - build/training.json  # would turn off the run cache

  decode:
    cmd: python -m stages.decode build build/model build/predictions.tsv
    deps:
      - build/plan/decode.json
      - build/model/config.json
      - build/model/model.safetensors
      - build/model/vocabulary.json
      - build/model/parts
      - build/parsed/rows.parquet
      - build/subtokens
      - build/embed
      - build/powers
      - build/inputs
    outs: [build/predictions.tsv, build/model/search.json]

  score:
    cmd: python -m stages.score build metrics
    deps:
      - build/plan/score.json
      - build/split
      - build/neighbours/neighbours.parquet
      - build/model/config.json
      - build/predictions.tsv
      - build/loss.tsv
      - build/training.json
      - metrics/data.json
    outs:
      - build/results.parquet
      - metrics/loss.tsv: {cache: false}
    metrics:
      - metrics/scores.json: {cache: false}
      - metrics/training.json: {cache: false}

plots:
  - metrics/loss.tsv:
      title: Loss per word
      x: step
      y: [train_loss, valid_loss]
