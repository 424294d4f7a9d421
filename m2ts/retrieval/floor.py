"""The retrieval floor: for each test row, the summary of the nearest training function."""

from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from m2ts.console import tracked
from m2ts.corpus.parsed import Rows, read_rows, training_rows
from m2ts.parallel import parallel_map
from m2ts.retrieval.index import count_terms
from m2ts.retrieval.retriever import Retriever
from m2ts.store import write_batches

NEAREST = pa.schema(
    {"id": pa.string(), "split": pa.string(), "nearest": pa.string(), "similarity": pa.float32()}
)


def write_nearest(parsed: Path, out: Path) -> None:
    chunks = read_rows(parsed)
    look_up = partial(_look_up, Retriever.of(training_rows(chunks)))
    tests = (rows.where(np.asarray(pc.equal(rows.column("split"), "test"))) for rows in chunks)
    batches = parallel_map(look_up, filter(len, tests), threads=True)
    write_batches(out, NEAREST, tracked(batches, "Retrieving"))


def _look_up(retriever: Retriever, rows: Rows) -> pa.RecordBatch:
    found, cosines = retriever.index.search(
        count_terms(rows.code, rows.names), 1, rows.train_places
    )
    nearest = pc.binary_join(retriever.summaries.take(np.maximum(found[:, 0], 0)), " ")
    return pa.record_batch(
        [rows.column("id"), rows.column("split"), nearest, cosines[:, 0]], NEAREST
    )
