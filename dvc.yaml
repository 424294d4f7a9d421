# Each stage lists the modules that it imports, so that an edit reruns only what it can affect.
# tests/test_stages.py runs each with nothing but what it declares.
stages:
  ingest:
    cmd: python -m stages.ingest build/corpus/data.path
    params: [data]
    deps:
      - ${data.path}
      - requirements.txt
      - stages/__init__.py
      - stages/ingest.py
      - m2ts/__init__.py
      - m2ts/console.py
      - m2ts/corpus/__init__.py
      - m2ts/corpus/aligned.py
      - m2ts/corpus/extract.py
      - m2ts/corpus/files.py
      - m2ts/corpus/funcom.py
      - m2ts/corpus/ingest.py
      - m2ts/corpus/ledger.py
      - m2ts/corpus/pyb.py
      - m2ts/corpus/rows.py
      - m2ts/corpus/sources.py
      - m2ts/corpus/summaries.py
      - m2ts/corpus/tables.py
      - m2ts/errors.py
      - m2ts/parallel.py
      - m2ts/params.py
      - m2ts/store.py
      - m2ts/syntax/__init__.py
      - m2ts/syntax/functions.py
      - m2ts/syntax/generated.py
      - m2ts/syntax/grammar.py
      - m2ts/syntax/java.py
      - m2ts/syntax/languages.py
      - m2ts/syntax/python.py
    outs: [build/corpus/data.path]

  ingest-also:
    foreach: ${data.also}
    do:
      cmd: python -m stages.ingest "build/corpus/${key}" --also "${key}"
      params: [data]
      deps:
        - ${item}
        - stages/__init__.py
        - stages/ingest.py
        - m2ts/__init__.py
        - m2ts/console.py
        - m2ts/corpus/__init__.py
        - m2ts/corpus/aligned.py
        - m2ts/corpus/extract.py
        - m2ts/corpus/files.py
        - m2ts/corpus/funcom.py
        - m2ts/corpus/ingest.py
        - m2ts/corpus/ledger.py
        - m2ts/corpus/pyb.py
        - m2ts/corpus/rows.py
        - m2ts/corpus/sources.py
        - m2ts/corpus/summaries.py
        - m2ts/corpus/tables.py
        - m2ts/errors.py
        - m2ts/parallel.py
        - m2ts/params.py
        - m2ts/store.py
        - m2ts/syntax/__init__.py
        - m2ts/syntax/functions.py
        - m2ts/syntax/generated.py
        - m2ts/syntax/grammar.py
        - m2ts/syntax/java.py
        - m2ts/syntax/languages.py
        - m2ts/syntax/python.py
      outs:
        - build/corpus/${key}

  split:
    cmd: python -m stages.split build/corpus build/split
    params: [data, split]
    deps:
      - build/corpus
      - stages/__init__.py
      - stages/split.py
      - m2ts/__init__.py
      - m2ts/console.py
      - m2ts/corpus/__init__.py
      - m2ts/corpus/assign.py
      - m2ts/corpus/duplicates.py
      - m2ts/corpus/ledger.py
      - m2ts/corpus/rows.py
      - m2ts/corpus/split.py
      - m2ts/errors.py
      - m2ts/parallel.py
      - m2ts/params.py
      - m2ts/ragged.py
      - m2ts/store.py
      - m2ts/syntax/__init__.py
      - m2ts/syntax/subtokens.py
    outs: [build/split]

  subtokens:
    cmd: python -m stages.subtokens build/split/pairs.parquet build/subtokens
    params: [subtokens]
    deps:
      - build/split/pairs.parquet
      - stages/__init__.py
      - stages/subtokens.py
      - m2ts/__init__.py
      - m2ts/console.py
      - m2ts/errors.py
      - m2ts/features/__init__.py
      - m2ts/features/tokens.py
      - m2ts/features/vocabulary.py
      - m2ts/parallel.py
      - m2ts/params.py
      - m2ts/ragged.py
      - m2ts/store.py
      - m2ts/syntax/__init__.py
      - m2ts/syntax/subtokens.py
    outs: [build/subtokens]

  parse:
    cmd: python -m stages.parse build/split/pairs.parquet build/trees.parquet
    params: [parse, data.max_rejects]
    deps:
      - build/split/pairs.parquet
      - stages/__init__.py
      - stages/parse.py
      - m2ts/__init__.py
      - m2ts/console.py
      - m2ts/corpus/__init__.py
      - m2ts/corpus/ledger.py
      - m2ts/errors.py
      - m2ts/features/__init__.py
      - m2ts/features/trees.py
      - m2ts/parallel.py
      - m2ts/params.py
      - m2ts/store.py
      - m2ts/syntax/__init__.py
      - m2ts/syntax/grammar.py
      - m2ts/syntax/java.py
      - m2ts/syntax/javalang_trees.py
      - m2ts/syntax/languages.py
      - m2ts/syntax/python.py
      - m2ts/syntax/tree.py
      - m2ts/syntax/treesitter_trees.py
    outs: [build/trees.parquet]

  audit:
    cmd: >-
      python -m stages.audit build/split build/subtokens build/trees.parquet
      build/rejects.jsonl metrics/data.json
    params: [subtokens, parse]
    deps:
      - build/split
      - build/subtokens
      - build/trees.parquet
      - stages/__init__.py
      - stages/audit.py
      - m2ts/__init__.py
      - m2ts/console.py
      - m2ts/corpus/__init__.py
      - m2ts/corpus/audit.py
      - m2ts/corpus/ledger.py
      - m2ts/corpus/rows.py
      - m2ts/errors.py
      - m2ts/features/__init__.py
      - m2ts/features/vocabulary.py
      - m2ts/params.py
      - m2ts/store.py
    outs: [build/rejects.jsonl]
    metrics:
      - metrics/data.json: {cache: false}

  embed:
    cmd: python -m stages.embed build/trees.parquet build/nodes
    params: [embed]
    deps:
      - build/trees.parquet
      - stages/__init__.py
      - stages/embed.py
      - m2ts/__init__.py
      - m2ts/console.py
      - m2ts/errors.py
      - m2ts/features/__init__.py
      - m2ts/features/node_vectors.py
      - m2ts/features/pretrained.py
      - m2ts/hardware.py
      - m2ts/params.py
      - m2ts/store.py
      - m2ts/syntax/__init__.py
      - m2ts/syntax/subtokens.py
    outs: [build/nodes]

  powers:
    cmd: python -m stages.powers build/trees.parquet build/powers
    params: [msa.scales]
    deps:
      - build/trees.parquet
      - stages/__init__.py
      - stages/powers.py
      - m2ts/__init__.py
      - m2ts/console.py
      - m2ts/errors.py
      - m2ts/features/__init__.py
      - m2ts/features/powers.py
      - m2ts/parallel.py
      - m2ts/params.py
      - m2ts/ragged.py
      - m2ts/store.py
    outs: [build/powers]

  retrieve:
    cmd: python -m stages.retrieve build/split/pairs.parquet build/neighbours
    params: [retrieval]
    deps:
      - build/split/pairs.parquet
      - stages/__init__.py
      - stages/retrieve.py
      - m2ts/__init__.py
      - m2ts/console.py
      - m2ts/errors.py
      - m2ts/features/__init__.py
      - m2ts/features/batch.py
      - m2ts/features/packing.py
      - m2ts/features/tokens.py
      - m2ts/features/vocabulary.py
      - m2ts/hardware.py
      - m2ts/parallel.py
      - m2ts/params.py
      - m2ts/ragged.py
      - m2ts/retrieval/__init__.py
      - m2ts/retrieval/hints.py
      - m2ts/retrieval/index.py
      - m2ts/retrieval/neighbours.py
      - m2ts/store.py
      - m2ts/syntax/__init__.py
      - m2ts/syntax/subtokens.py
    outs: [build/neighbours]

  pieces:
    cmd: python -m stages.pieces build/split/pairs.parquet build/pieces
    params: [adviser]
    deps:
      - build/split/pairs.parquet
      - stages/__init__.py
      - stages/pieces.py
      - m2ts/__init__.py
      - m2ts/console.py
      - m2ts/errors.py
      - m2ts/features/__init__.py
      - m2ts/features/batch.py
      - m2ts/features/packing.py
      - m2ts/features/pieces.py
      - m2ts/features/pretrained.py
      - m2ts/features/vocabulary.py
      - m2ts/hardware.py
      - m2ts/params.py
      - m2ts/ragged.py
      - m2ts/store.py
      - m2ts/syntax/__init__.py
      - m2ts/syntax/subtokens.py
    outs: [build/pieces]

  train:
    cmd: python -m stages.train build build/model build/loss.tsv
    params: [subtokens, parse, embed, retrieval, adviser, msa, model, train, devices]
    deps:
      - build/subtokens
      - build/trees.parquet
      - build/nodes
      - build/powers
      - build/neighbours
      - build/pieces
      - stages/__init__.py
      - stages/train.py
      - m2ts/__init__.py
      - m2ts/console.py
      - m2ts/decoding/__init__.py
      - m2ts/decoding/consensus.py
      - m2ts/decoding/predict.py
      - m2ts/decoding/search.py
      - m2ts/decoding/state.py
      - m2ts/errors.py
      - m2ts/features/__init__.py
      - m2ts/features/batch.py
      - m2ts/features/examples.py
      - m2ts/features/packing.py
      - m2ts/features/pieces.py
      - m2ts/features/powers.py
      - m2ts/features/prepared.py
      - m2ts/features/pretrained.py
      - m2ts/features/prompts.py
      - m2ts/features/vocabulary.py
      - m2ts/hardware.py
      - m2ts/model/__init__.py
      - m2ts/model/adviser.py
      - m2ts/model/attention.py
      - m2ts/model/cache.py
      - m2ts/model/decoder.py
      - m2ts/model/encoder.py
      - m2ts/model/folder.py
      - m2ts/model/fusion.py
      - m2ts/model/gru.py
      - m2ts/model/hints.py
      - m2ts/model/layers.py
      - m2ts/model/llama.py
      - m2ts/model/msa.py
      - m2ts/model/network.py
      - m2ts/model/pointer.py
      - m2ts/parallel.py
      - m2ts/params.py
      - m2ts/ragged.py
      - m2ts/scoring/__init__.py
      - m2ts/scoring/bleu.py
      - m2ts/scoring/meteor.py
      - m2ts/scoring/ngrams.py
      - m2ts/scoring/panel.py
      - m2ts/scoring/rouge.py
      - m2ts/store.py
      - m2ts/syntax/__init__.py
      - m2ts/syntax/subtokens.py
      - m2ts/team.py
      - m2ts/training/__init__.py
      - m2ts/training/checkpoints.py
      - m2ts/training/loop.py
      - m2ts/training/optimizer.py
      - m2ts/training/sampler.py
      - m2ts/training/start.py
      - m2ts/training/trainer.py
    outs:
      - build/model/config.json
      - build/model/model.safetensors
      - build/model/vocabulary.json
      - build/model/parts
      - build/loss.tsv  # not in metrics/, as an uncached out would turn off the run cache

  decode:
    cmd: python -m stages.decode build build/model build/predictions.tsv
    params: [decode, devices]
    deps:
      - build/model/config.json
      - build/model/model.safetensors
      - build/model/vocabulary.json
      - build/model/parts
      - build/subtokens
      - build/trees.parquet
      - build/nodes
      - build/powers
      - build/neighbours
      - build/pieces
      - stages/__init__.py
      - stages/decode.py
      - m2ts/__init__.py
      - m2ts/console.py
      - m2ts/decoding/__init__.py
      - m2ts/decoding/consensus.py
      - m2ts/decoding/predict.py
      - m2ts/decoding/search.py
      - m2ts/decoding/state.py
      - m2ts/errors.py
      - m2ts/features/__init__.py
      - m2ts/features/batch.py
      - m2ts/features/examples.py
      - m2ts/features/packing.py
      - m2ts/features/pieces.py
      - m2ts/features/powers.py
      - m2ts/features/prepared.py
      - m2ts/features/pretrained.py
      - m2ts/features/prompts.py
      - m2ts/features/vocabulary.py
      - m2ts/hardware.py
      - m2ts/model/__init__.py
      - m2ts/model/adviser.py
      - m2ts/model/attention.py
      - m2ts/model/cache.py
      - m2ts/model/decoder.py
      - m2ts/model/encoder.py
      - m2ts/model/folder.py
      - m2ts/model/fusion.py
      - m2ts/model/gru.py
      - m2ts/model/hints.py
      - m2ts/model/inference.py
      - m2ts/model/layers.py
      - m2ts/model/llama.py
      - m2ts/model/msa.py
      - m2ts/model/network.py
      - m2ts/model/pointer.py
      - m2ts/parallel.py
      - m2ts/params.py
      - m2ts/ragged.py
      - m2ts/scoring/__init__.py
      - m2ts/scoring/bleu.py
      - m2ts/scoring/ngrams.py
      - m2ts/scoring/panel.py
      - m2ts/scoring/rouge.py
      - m2ts/store.py
      - m2ts/syntax/__init__.py
      - m2ts/syntax/subtokens.py
      - m2ts/team.py
    outs: [build/predictions.tsv, build/model/search.json]

  score:
    cmd: >-
      python -m stages.score build/split/pairs.parquet build/neighbours/neighbours.parquet
      build/predictions.tsv build/loss.tsv build/results.parquet metrics
    deps:
      - build/split/pairs.parquet
      - build/neighbours/neighbours.parquet
      - build/predictions.tsv
      - build/loss.tsv
      - stages/__init__.py
      - stages/score.py
      - m2ts/__init__.py
      - m2ts/console.py
      - m2ts/errors.py
      - m2ts/features/__init__.py
      - m2ts/features/vocabulary.py
      - m2ts/params.py
      - m2ts/ragged.py
      - m2ts/scoring/__init__.py
      - m2ts/scoring/bleu.py
      - m2ts/scoring/cider.py
      - m2ts/scoring/meteor.py
      - m2ts/scoring/metrics.py
      - m2ts/scoring/ngrams.py
      - m2ts/scoring/results.py
      - m2ts/scoring/rouge.py
      - m2ts/scoring/texts.py
      - m2ts/store.py
      - m2ts/syntax/__init__.py
      - m2ts/syntax/subtokens.py
    outs:
      - build/results.parquet
      - metrics/loss.tsv: {cache: false}
    metrics:
      - metrics/scores.json: {cache: false}

plots:
  - metrics/loss.tsv:
      title: Loss per word
      x: step
      y: [train_loss, valid_loss]
