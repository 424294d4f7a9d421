title: A pretrained language model, with each further input
baseline: lora
rows:
  untrained: {model.name: lm, train.max_steps: 0}
  lora: {model.name: lm}
  without-context: {model.name: lm, lm.context: false}
  without-grounding: {model.name: lm, decode.grounding: 0.0}
  tree: {model.name: lm, lm.tree: true}
  examples: {model.name: lm, retrieval.neighbours: 3}
  examples-mbr: {model.name: lm, retrieval.neighbours: 3, decode.samples: 8}
