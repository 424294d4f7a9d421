"""An untrained model in float64, with a few functions to run it on."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np
import pyarrow as pa
import torch
from support import make_bert, make_llama, pairs, tiny_params

from m2ts.corpus.parse import with_trees, write_parsed
from m2ts.corpus.parsed import Rows
from m2ts.inputs.batch import Examples
from m2ts.inputs.build import INPUT_STAGES, build_stage, fitted_inputs, read_features
from m2ts.inputs.input import FittedInputs
from m2ts.models.config import ModelConfig
from m2ts.models.registry import TABLE_2
from m2ts.store import write_table
from m2ts.syntax.languages import language_of_code
from m2ts.syntax.params import ParseParams
from m2ts.training.loss import summed_loss
from m2ts.vocabulary import SPECIALS

CPU = torch.device("cpu")
VARIANTS = {
    **{name: {"model.name": name} for name in TABLE_2},
    "no copying": {"model.copying": False},
    "gru": {"model.decoder": "gru"},
    "retrieval": {"retrieval.neighbours": 2},
    "lm fusion": {"lm_fusion.model": "tiny", "retrieval.neighbours": 2},
    "lm fusion alone": {"lm_fusion.model": "tiny", "model.copying": False, "model.decoder": "gru"},
    "lm": {"model.name": "lm"},
    "lm with every input": {"model.name": "lm", "lm.tree": True, "retrieval.neighbours": 2},
}
STARTS_AT_ZERO = ("decoder.gates.weight", "decoder.tree.output.weight")  # which would hide faults
SCRATCH = TemporaryDirectory()


@cache
def pretrained(make):
    return str(make(Path(mkdtemp(dir=SCRATCH.name))))


def table_of(code):
    same = {"name": ["f"] * len(code), "context": ["a.py"] * len(code)}
    return {"code": code, "language": list(map(language_of_code, code))} | same


@cache
def built(count, **settings):
    """The first `count` pairs are for training, and through the stages' own path."""
    models = {"embed.model": pretrained(make_bert), "lm_fusion.lora_rank": 2}
    if settings.get("lm_fusion.model"):
        models["lm_fusion.model"] = pretrained(make_llama)
    if settings.get("model.name") == "lm":
        models |= {
            "lm.model": settings.get("lm.model") or pretrained(make_llama),
            "lm.lora_rank": 2,
        }
    params, build = tiny_params(settings | models), Path(mkdtemp(dir=SCRATCH.name))
    rows = pa.Table.from_pylist(list(pairs(count + 2))).to_pydict()
    rows |= table_of(rows["code"]) | {"split": ["train"] * count + ["valid", "test"]}
    write_table(build / "pairs", pa.table(rows | {"path": rows["id"], "line": range(count + 2)}))
    write_parsed(build / "pairs", ParseParams.of(params), build / "parsed")
    config = ModelConfig.of(params, None)
    for stage in INPUT_STAGES:
        build_stage(stage, [kind for kind in config.inputs if kind.stage == stage], params, build)
    return config, fitted_inputs(config.inputs, params, build), read_features(config.inputs, build)


class Tiny:
    def __init__(
        self, settings=None, known=("the", "a", ".", "returns", "apple", "value"), count=10
    ):
        """Its summaries' vocabulary is `known`, or if that is None, the one that was counted."""
        self.config, self.inputs, features = built(count, **settings or {})
        if known:
            words = {"summary": [*SPECIALS, *known]}
            self.inputs = FittedInputs(self.inputs.each, self.inputs.vocabularies | words)
        self.examples = Examples(self.inputs, features)
        torch.manual_seed(0)
        self.model = self.config.build(self.inputs).double().eval()
        for name, weight in self.model.named_parameters():
            if "lora_B" in name or name in STARTS_AT_ZERO:
                weight.data.normal_(std=0.2)

    def batch(self, *rows, device=CPU, dtype=torch.float64, update=None):
        return self.examples.batch(np.array(rows), device, dtype, update)

    def read(self, *code):
        """The examples of other functions."""
        parsed, _ = with_trees(pa.record_batch(table_of(code)), ParseParams.of(self.config.params))
        return Examples.of(self.inputs, self.config.sources, Rows.of(parsed))

    def loss(self, batch):
        return summed_loss(*self.model(batch), batch[self.model.target])[0]
