"""What became of every row, and the statistics of the paper's Table 1."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from m2ts.corpus.parsed import Rows, is_in_split, read_rows
from m2ts.corpus.rejects import kind_of
from m2ts.corpus.rows import SPLITS
from m2ts.parallel import parallel_map
from m2ts.ragged import Ragged
from m2ts.store import read_json
from m2ts.syntax.split_code import split_code
from m2ts.syntax.subtokens import summary_words


class _Sizes(NamedTuple):
    each: dict[str, np.ndarray]  # of every row
    distinct: dict[str, set[str]]  # in the training rows


def audit(
    split: Path, parsed: Path, rejects: pa.Table, of_inputs: Iterable[Path]
) -> dict[str, Any]:
    """`of_inputs` are the files of facts that the stages which build inputs wrote."""
    reasons = Counter(map(kind_of, rejects["reason"].to_pylist()))
    facts = read_json(split / "split.json") | {
        "kept": {name: int(is_in_split(parsed, name).sum()) for name in SPLITS},
        "rejected": dict(reasons.most_common()),
    }
    for file in of_inputs:
        for key, by_name in read_json(file).items():
            facts.setdefault(key, {}).update(by_name)
    return facts | {"table_1": _table_1(parsed)}


def _table_1(parsed: Path) -> dict[str, float]:
    parts: dict[str, list[np.ndarray]] = {}
    distinct: dict[str, set[str]] = {}
    for sizes in parallel_map(_measure, read_rows(parsed)):
        for name, values in sizes.each.items():
            parts.setdefault(name, []).append(values)
        for name, words in sizes.distinct.items():
            distinct.setdefault(name, set()).update(words)
    table: dict[str, float] = {}
    for name, own in parts.items():
        values = np.concatenate(own)
        table[f"avg_{name}"] = round(float(values.mean()), 2)
        if name in distinct:
            table[f"unique_{name}"] = len(distinct[name])
        else:
            table[f"max_{name}"] = int(values.max())
    return table


def _measure(rows: Rows) -> _Sizes:
    texts = {
        "code": split_code(rows.code, np.iinfo(np.int32).max).subtokens,
        "summary": pa.array(map(summary_words, rows.labelled().summaries), pa.list_(pa.string())),
    }
    parents, is_train = Ragged.from_arrow(rows.column("parents")), rows.train_places >= 0
    lengths = {name: pc.list_value_length(words).to_numpy() for name, words in texts.items()}
    return _Sizes(
        lengths | {"nodes": parents.lengths, "depth": _depths(parents)},
        {
            name: set(own.filter(is_train).flatten().unique().to_pylist())
            for name, own in texts.items()
        },
    )


def _depths(parents: Ragged) -> np.ndarray:
    """Each tree's, by doubling every node's step towards its root."""
    has_parent = parents.values >= 0
    above = parents.offsets[parents.owners] + parents.values * has_parent  # a root stays put
    steps = has_parent.astype(np.int64)
    while steps[above].any():
        steps, above = steps + steps[above], above[above]
    return 1 + np.maximum.reduceat(steps, parents.offsets[:-1])
