"""One source to Parquet."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from m2ts.console import tracked
from m2ts.corpus.extract import OTHER_LANGUAGE, extract, with_unique_ids
from m2ts.corpus.params import SourceParams
from m2ts.corpus.rejects import check_rejects
from m2ts.corpus.rows import ROWS, Row
from m2ts.corpus.sources import name_of, open_source
from m2ts.errors import M2TSError
from m2ts.store import read_batches, read_columns, write_batches, write_json

# Those that say nothing of where a source lies.
DIGESTED = ("id", "language", "code", "summary", "split", "project", "file")


def ingest(location: str, params: SourceParams, out: Path) -> int:
    """Write every row of a source, usable or not, and return their number."""
    with open_source(location, params.columns, need_summaries=True) as source:
        chunks = tracked(with_unique_ids(extract(source.entries)), "Reading functions")
        write_batches(out / "rows.parquet", ROWS, _batches(chunks))
    identity = {"name": name_of(location), "digest": _digest(out / "rows.parquet")}
    write_json(
        out / "source.json", identity | {"layout": source.layout, "versions": source.versions}
    )

    faults = read_columns(out / "rows.parquet", "error", "no_summary")
    if not faults.num_rows:
        raise M2TSError(f"{location} is empty: it holds no functions")
    errors = faults["error"].drop_null().to_pylist()
    unparsed = [error for error in errors if not error.startswith(OTHER_LANGUAGE)]
    check_rejects(location, unparsed, faults.num_rows, params.max_rejects)
    reasons = pc.coalesce(faults["error"], faults["no_summary"])
    if not reasons.null_count:
        raise M2TSError(f"{location} has no function with a summary; the first: {reasons[0]}")
    return faults.num_rows


def _batches(chunks: Iterable[list[Row]]) -> Iterator[pa.RecordBatch]:
    for rows in filter(None, chunks):
        yield pa.record_batch(list(zip(*rows, strict=True)), ROWS)


def _digest(rows: Path) -> str:
    digest = hashlib.sha256()
    separator, end = "\x1f", "\x1e"  # ASCII's marks between fields and after a record
    for batch in read_batches(rows, *DIGESTED):
        lines = pc.binary_join_element_wise(*batch.columns, end, separator, null_handling="replace")
        digest.update("".join(lines.to_pylist()).encode())
    return digest.hexdigest()[:16]
