"""What became of every row, and the statistics of the paper's Table 1."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from m2ts.corpus.ledger import REJECTS, kind_of
from m2ts.corpus.rows import SPLITS
from m2ts.params import ParseParams, SubtokenParams
from m2ts.store import read_batches, read_columns, read_json
from m2ts.vocabulary import Vocabularies


def all_rejects(split: Path, trees: Path) -> pa.Table:
    places = read_columns(split / "pairs.parquet", "id", "path", "line")
    unparsed = places.append_column("reason", read_columns(trees, "error")["error"])
    unparsed = unparsed.filter(pc.is_valid(unparsed["reason"])).cast(REJECTS)
    return pa.concat_tables([read_columns(split / "rejects.parquet"), unparsed])


def audit(
    split: Path,
    subtokens: Path,
    trees: Path,
    rejects: pa.Table,
    limits: tuple[SubtokenParams, ParseParams],
) -> dict[str, Any]:
    tokens = subtokens / "tokens.parquet"
    rows = pd.concat(
        [
            read_columns(tokens, "split", "code_length", "summary_length").to_pandas(),
            read_columns(trees, "nodes", "depth", "error").to_pandas(),
        ],
        axis="columns",
    )
    rows = rows[rows["error"].isna()]
    facts, distinct = read_json(split / "split.json"), read_json(subtokens / "distinct.json")
    vocabularies = Vocabularies.read(subtokens / "vocabulary.json")
    reasons = Counter(map(kind_of, rejects["reason"].to_pylist()))
    return facts | {
        "kept": {name: int((rows["split"] == name).sum()) for name in SPLITS},
        "rejected": dict(reasons.most_common()),
        "truncated": {
            "code": int((rows["code_length"] > limits[0].max_code).sum()),
            "summary": int((rows["summary_length"] > limits[0].max_summary).sum()),
            "tree": int((rows["nodes"] > limits[1].max_nodes).sum()),
        },
        "vocabulary": {"code": len(vocabularies.code), "summary": len(vocabularies.summary)},
        "unknown_rate": {
            "code": _unknown_rates(tokens, "code", vocabularies.code),
            "summary": _unknown_rates(tokens, "summary", vocabularies.summary),
        },
        "table_1": {
            "avg_code": round(rows["code_length"].mean(), 2),
            "unique_code": distinct["code"],
            "avg_summary": round(rows["summary_length"].mean(), 2),
            "unique_summary": distinct["summary"],
            "max_nodes": int(rows["nodes"].max()),
            "avg_nodes": round(rows["nodes"].mean(), 2),
            "max_depth": int(rows["depth"].max()),
            "avg_depth": round(rows["depth"].mean(), 2),
        },
    }


def _unknown_rates(tokens: Path, column: str, vocabulary: list[str]) -> dict[str, float]:
    known = pa.array(vocabulary)
    counts = np.zeros((len(SPLITS), 2), np.int64)  # of unknown and of known words
    for batch in read_batches(tokens, "split", column):
        splits = pc.index_in(batch["split"], pa.array(SPLITS)).to_numpy()
        cells = 2 * np.repeat(splits, batch[column].value_lengths())
        cells += np.asarray(pc.is_in(batch[column].flatten(), known))
        counts += np.bincount(cells, minlength=counts.size).reshape(counts.shape)
    return dict(zip(SPLITS, (counts[:, 0] / counts.sum(1)).round(4).tolist(), strict=True))
