"""A run's test rows, with its summaries and those of the floors."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from m2ts.errors import M2TSError
from m2ts.scoring.constant import SAMPLE, constant_sentence
from m2ts.scoring.texts import tokenized
from m2ts.store import read_batches, read_columns
from m2ts.syntax.subtokens import subtokens

# What a model must beat to be worth training, by their columns in the results.
FLOORS = {
    "retrieval": "Nearest neighbour",
    "function_name": "Function's name",
    "constant": "Constant sentence",
}


def collect_results(pairs: Path, nearest: Path, predictions: Path) -> pa.Table:
    lines = predictions.read_text("utf-8").removesuffix("\n").split("\n")
    ids, _, predicted = zip(*(line.partition("\t") for line in lines), strict=True)

    def rows_of(path: Path) -> pa.Table:
        batches = (b.filter(pc.equal(b["split"], "test")) for b in read_batches(path))
        table = pa.Table.from_batches(batches)
        places = pc.index_in(pa.array(ids), table["id"].combine_chunks())
        if places.null_count:
            raise M2TSError(f"{predictions} and {path} hold different rows; run `dvc repro`")
        return table.take(places)

    rows, neighbours = rows_of(pairs), rows_of(nearest)
    texts = {
        "reference": rows["summary"].to_pylist(),
        "prediction": predicted,
        "retrieval": neighbours["nearest"].to_pylist(),
        "function_name": [" ".join(subtokens(name)) for name in rows["name"].to_pylist()],
        "constant": [constant_sentence(_training_sample(pairs))] * len(rows),
    }
    return pa.table(
        {name: rows[name] for name in ("id", "group", "language", "name", "code")}
        | {name: list(map(tokenized, column)) for name, column in texts.items()}
        | {"similarity": neighbours["similarity"]}
    )


def _training_sample(pairs: Path) -> list[str]:
    rows = read_columns(pairs, "split", "summary")
    training = np.flatnonzero(pc.equal(rows["split"], "train"))
    sample = rows["summary"].take(training[:: -(-len(training) // SAMPLE)])
    return list(map(tokenized, sample.to_pylist()))
