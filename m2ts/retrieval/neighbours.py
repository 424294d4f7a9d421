"""Looking up a corpus's rows among its training rows."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from m2ts.console import tracked
from m2ts.features.tokens import WORDS
from m2ts.parallel import parallel_map
from m2ts.retrieval.hints import HINTS, Retriever
from m2ts.retrieval.index import Index, count_terms
from m2ts.store import read_batches, write_batches
from m2ts.syntax.subtokens import summary_words

QUERIES_AT_ONCE = 512
NEIGHBOURS = pa.schema(
    [
        ("id", pa.string()),
        ("split", pa.string()),
        ("nearest", pa.string()),
        ("similarity", pa.float32()),
        *HINTS,
    ]
)


def write_neighbours(pairs: Path, wanted: int, out: Path) -> None:
    """For a model with no use for neighbours, only the test rows are looked up, as a floor."""
    counts, summaries = zip(*parallel_map(_training_rows, read_batches(pairs)), strict=True)
    index = Index.of(sparse.vstack([part for part in counts if part is not None], format="csr"))
    del counts
    retriever = Retriever(index, pa.concat_arrays(summaries))
    batches = parallel_map(
        partial(_look_up, retriever, wanted), _queries(pairs, wanted), threads=True
    )
    write_batches(out / "neighbours.parquet", NEIGHBOURS, tracked(batches, "Retrieving"))
    if wanted:
        retriever.write(out / "retrieval")


def _training_rows(pairs: pa.RecordBatch) -> tuple[sparse.csr_array | None, pa.Array]:
    rows = pairs.filter(pc.equal(pairs["split"], "train")).to_pydict()
    counts = count_terms(rows["code"], rows["name"]) if rows["code"] else None
    return counts, pa.array([summary_words(summary) for summary in rows["summary"]], WORDS)


def _queries(pairs: Path, wanted: int) -> Iterator[pa.RecordBatch]:
    """Rows with their own place in the index, or -1."""
    indexed = 0
    for batch in read_batches(pairs, "id", "split", "name", "code"):
        is_train = np.asarray(pc.equal(batch["split"], "train"))
        own = np.where(is_train, indexed + is_train.cumsum() - 1, -1)
        indexed += is_train.sum()
        batch = batch.append_column("own", pa.array(own))
        batch = batch if wanted else batch.filter(pc.equal(batch["split"], "test"))
        for start in range(0, len(batch), QUERIES_AT_ONCE):
            yield batch.slice(start, QUERIES_AT_ONCE)


def _look_up(retriever: Retriever, wanted: int, rows: pa.RecordBatch) -> pa.RecordBatch:
    code, names = rows["code"].to_pylist(), rows["name"].to_pylist()
    found = retriever.look_up(code, names, wanted, rows["own"].to_numpy())
    return pa.record_batch({"id": rows["id"], "split": rows["split"]} | found, NEIGHBOURS)
