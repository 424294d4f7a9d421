"""From the rows that were read to the pairs that are used."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from m2ts.console import tracked
from m2ts.corpus.assign import TRAIN, assign_splits
from m2ts.corpus.duplicates import Fingerprints, exact_copies, near_copies
from m2ts.corpus.ledger import REJECTS
from m2ts.corpus.rows import ROWS, SPLITS
from m2ts.errors import M2TSError
from m2ts.parallel import parallel_map
from m2ts.params import SplitParams
from m2ts.store import read_batches, read_json, write_batches, write_json, write_table

PAIRS = pa.schema(
    ROWS.field(name)
    for name in ("id", "split", "language", "name", "path", "line", "code", "summary")
)
TWO_WORDS = r"[\pL\pN_][^\pL\pN_]+[\pL\pN_]"


def split_corpus(sources: Mapping[str, Path], params: SplitParams, out: Path) -> dict[str, int]:
    """Write the pairs, the rejects and how they came about. Return the size of each split."""
    described = {name: read_json(folder / "source.json") for name, folder in sources.items()}
    is_pyb = all(source["layout"] == "pyb" for source in described.values())
    ratios = ([6, 2, 2] if is_pyb else [8, 1, 1]) if params.ratios == "auto" else params.ratios

    surveyed = parallel_map(_survey, tracked(_batches(sources), "Fingerprinting"))
    index_parts, print_parts = map(list, zip(*surveyed, strict=True))
    index = pa.Table.from_batches(index_parts)
    reasons = index["reason"].to_numpy().copy()
    usable = np.flatnonzero(pc.is_null(index["reason"]))
    if not len(usable):
        raise M2TSError("the corpus has no summary of two or more words")
    prints = Fingerprints.concat([part for part in print_parts if part])
    del print_parts

    origins = index.select(["split", "project", "file"]).take(usable).to_pandas()
    splits, by = assign_splits(origins, params, ratios)
    exact = exact_copies(prints, splits == TRAIN)
    near = near_copies(prints, splits == TRAIN, params.similarity) & ~exact
    if params.dedup != "none":
        reasons[usable[exact]] = "duplicate of training code"
    if params.dedup == "near":
        reasons[usable[near]] = "near-duplicate of training code"

    kept = np.equal(reasons, np.array(None))
    split_of = np.zeros(len(index), np.int64)
    split_of[usable] = splits
    sizes = _by_split(split_of[kept])
    if empty := [split for split, size in sizes.items() if not size]:
        raise M2TSError(
            f"no rows are left for {' and '.join(empty)}: the corpus has {len(usable):,} usable "
            f"rows, split by {by}, of which {len(usable) - kept.sum():,} repeat training code"
        )
    write_batches(out / "pairs.parquet", PAIRS, _pairs(sources, kept, split_of))
    rejects = index.select(["id", "path", "line"]).filter(~kept)
    write_table(out / "rejects.parquet", pa.table([*rejects, reasons[~kept]], REJECTS))
    facts: dict[str, Any] = {"sources": described, "read": len(index), "split_by": by}
    duplicates = {"exact": _by_split(splits[exact]), "near": _by_split(splits[near])}
    for counts in duplicates.values():
        del counts["train"]
    write_json(out / "split.json", facts | {"duplicates": duplicates})
    return sizes


def _by_split(splits: np.ndarray) -> dict[str, int]:
    return dict(zip(SPLITS, np.bincount(splits, minlength=len(SPLITS)).tolist(), strict=True))


def _batches(sources: Mapping[str, Path]) -> Iterator[pa.RecordBatch]:
    """Every source's rows. With several, each one's name keeps its ids and files apart."""
    for name, folder in sources.items():
        for batch in read_batches(folder / "rows.parquet"):
            for column in ("id", "file", "project") if len(sources) > 1 else ():
                named = pc.binary_join_element_wise(name, batch[column], "/")
                batch = batch.set_column(ROWS.get_field_index(column), column, named)
            yield batch


def _survey(rows: pa.RecordBatch) -> tuple[pa.RecordBatch, Fingerprints | None]:
    """The rows' small columns and any reason to reject them, and the others' fingerprints."""
    has_words = pc.match_substring_regex(rows["summary"], TWO_WORDS)
    too_short = pc.if_else(has_words, pa.scalar(None, pa.string()), "one-word summary")
    reasons = pc.coalesce(rows["error"], rows["no_summary"], too_short)
    code = rows["code"].filter(pc.is_null(reasons)).to_pylist()
    index = rows.select(["id", "path", "line", "split", "project", "file"])
    return index.append_column("reason", reasons), Fingerprints.of(code) if code else None


def _pairs(
    sources: Mapping[str, Path], kept: np.ndarray, split_of: np.ndarray
) -> Iterator[pa.RecordBatch]:
    start = 0
    for batch in _batches(sources):
        part = slice(start, start + len(batch))
        names = pa.array(SPLITS).take(split_of[part])
        batch = batch.set_column(ROWS.get_field_index("split"), "split", names)
        yield batch.select(PAIRS.names).filter(kept[part])
        start = part.stop
