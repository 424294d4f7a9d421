"""A run's test rows, with its summaries and those of the floors."""

from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from m2ts.scoring.texts import read_texts
from m2ts.store import read_batches
from m2ts.syntax.subtokens import subtokens, summary_words

# What a model must beat to be worth training, by their columns in the results.
FLOORS = {"retrieval": "Nearest neighbour", "function_name": "Function's name"}


def collect_results(pairs: Path, nearest: Path, predictions: Path) -> pa.Table:
    predicted = read_texts(predictions, "prediction")
    ids = pa.array(predicted.ids)

    def rows_of(path: Path) -> pa.Table:
        batches = (b.filter(pc.equal(b["split"], "test")) for b in read_batches(path))
        table = pa.Table.from_batches(batches)
        return table.take(pc.index_in(ids, table["id"].combine_chunks()))

    def joined(column: pa.ChunkedArray, split: Callable[[str], list[str]]) -> list[str]:
        return [" ".join(split(text)) for text in column.to_pylist()]

    rows, neighbours = rows_of(pairs), rows_of(nearest)
    return pa.table(
        {
            **{name: rows[name] for name in ("id", "language", "name", "code")},
            "reference": joined(rows["summary"], summary_words),
            "prediction": predicted.texts,
            "retrieval": neighbours["nearest"],
            "function_name": joined(rows["name"], subtokens),
            "similarity": neighbours["similarity"],
        }
    )
