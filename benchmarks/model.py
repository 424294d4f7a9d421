"""Training and decoding at the paper's size, through the code that the stages run."""

import random
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch

from benchmarks import peers
from benchmarks.measure import seconds
from m2ts.decoding.predict import predict
from m2ts.features.examples import Examples
from m2ts.features.prepared import Features
from m2ts.model.folder import BERT, CONFIG, ModelFolder, Recipe
from m2ts.model.network import M2TS
from m2ts.params import DecodeParams, TrainParams
from m2ts.presets import preset
from m2ts.runtime.device import pick_device, tune_process
from m2ts.runtime.inference import for_inference
from m2ts.runtime.processes import ProcessGroup
from m2ts.store import write_json, write_table
from m2ts.training.sampler import epoch_batches
from m2ts.training.trainer import Trainer
from m2ts.vocabulary import Vocabularies

METHODS = {"cpu": 256, "cuda": 8192}
NODE_WIDTH = 768

Work = Callable[[np.ndarray], object]


def run(
    name: str, data: str, methods: int | None, precision: str, with_peers: bool, kept: Path | None
) -> dict[str, Any]:
    device, params = pick_device(), preset("paper")
    params["train"]["precision"] = params["decode"]["precision"] = precision
    params["decode"] |= {"min_length": peers.DECODED, "max_length": peers.DECODED}
    recipe = Recipe.of(params)
    with TemporaryDirectory() as scratch:
        features = Features.under(kept or Path(scratch))
        if not features.powers.exists():
            _prepare(data, methods or METHODS[device.type], recipe, features)
        found = Vocabularies.read(features.subtokens / "vocabulary.json")
        vocabularies = Vocabularies(_filled(found.code), _filled(found.summary))
        examples = features.examples(ModelFolder(Path(), recipe, vocabularies, []))
        rows = features.rows("train")

        def rate(work: Work) -> float:
            def finish(part: np.ndarray) -> None:
                work(part)
                if device.type == "cuda":
                    torch.cuda.synchronize()

            finish(examples.by_length(rows)[: peers.BATCH])
            return len(rows) / seconds(lambda: finish(rows))

        # The peers go first, so that they run in a process as they would find it.
        torch.set_flush_denormal(True)
        theirs = (
            {peer: rate(work) for peer, work in peers.of(name, examples, device)}
            if with_peers
            else {}
        )
        tune_process()
        model = recipe.build(vocabularies, features.parts(recipe))
        ours = rate(
            {"train": _training, "decode": _decoding}[name](model, examples, params, device)
        )
    figures = {"per_second": ours, "device": device.type, "methods": len(rows), "data": data}
    for peer, per_second in theirs.items():
        figures |= {peer: per_second, f"ratio_to_{peer}": ours / per_second}
    return figures


def _training(
    model: M2TS, examples: Examples, values: dict[str, Any], device: torch.device
) -> Work:
    params = TrainParams.of(values)
    trainer = Trainer(
        model, examples, params, values["subtokens"]["max_summary"], ProcessGroup(device)
    )

    def train(rows: np.ndarray) -> None:
        for step, batch in enumerate(epoch_batches(examples, rows, params.batch_size, 0, 0)):
            trainer.update(batch, step, params.learning_rate)

    return train


def _decoding(
    model: M2TS, examples: Examples, values: dict[str, Any], device: torch.device
) -> Work:
    params = DecodeParams.of(values)
    for_inference(model, device, params.precision)
    return lambda rows: predict(model, examples, rows, params)


def _filled(words: list[str]) -> list[str]:
    return [*words, *(f"<{n}>" for n in range(peers.VOCABULARY))][: peers.VOCABULARY]


def _prepare(data: str, methods: int, recipe: Recipe, features: Features) -> None:
    """Random node vectors stand in for BERT's, which are frozen and cost a step the same."""
    import pyarrow as pa

    from benchmarks.corpus import usable_rows
    from m2ts.features.node_vectors import write_label_vectors
    from m2ts.features.powers import write_powers
    from m2ts.features.tokens import write_tokens
    from m2ts.features.trees import write_trees

    rows = [
        row._replace(split="train") for row in usable_rows(data) if row.split in ("train", None)
    ]
    pairs = features.trees.with_name("pairs.parquet")
    write_table(
        pairs, pa.Table.from_pylist([r._asdict() for r in random.Random(0).sample(rows, methods)])
    )
    write_tokens(pairs, recipe.subtokens, features.subtokens)
    write_trees(pairs, recipe.parse, features.trees)
    write_json(features.nodes / BERT / CONFIG, {"hidden_size": NODE_WIDTH})
    write_label_vectors(
        features.trees, recipe.embed.model_copy(update={"vectors": "random"}), features.nodes
    )
    write_powers(features.trees, recipe.msa.scales, features.powers)
