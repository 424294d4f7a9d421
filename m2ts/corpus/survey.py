"""What splitting needs to know of one source, which is small enough to hold in memory."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from m2ts.console import tracked
from m2ts.corpus.duplicates import Fingerprints
from m2ts.errors import M2TSError
from m2ts.parallel import parallel_map
from m2ts.store import read_batches

TWO_WORDS = r"[\pL\pN_][^\pL\pN_]+[\pL\pN_]"


@dataclass
class Survey:
    path: Path  # of the rows themselves
    index: pd.DataFrame  # the small columns of every row read
    reasons: np.ndarray  # why each of those is left out, or None
    usable: np.ndarray  # the numbers of the rows that have code and a summary
    prints: Fingerprints  # of the usable rows

    @classmethod
    def of(cls, folder: Path) -> Self:
        path = folder / "rows.parquet"
        surveyed = parallel_map(_survey, tracked(read_batches(path), "Fingerprinting"))
        indexes, prints = zip(*surveyed, strict=True)
        index = pa.Table.from_batches(indexes)
        usable = np.flatnonzero(pc.is_null(index["reason"]))
        if not len(usable):
            raise M2TSError(f"the source {folder.name} has no summary of two or more words")
        return cls(
            path,
            index.drop_columns("reason").to_pandas(),
            index["reason"].to_numpy().copy(),
            usable,
            Fingerprints.concat([part for part in prints if part]),
        )

    @property
    def is_kept(self) -> np.ndarray:
        """For every row read."""
        return np.equal(self.reasons, np.array(None))

    @property
    def remains(self) -> np.ndarray:
        """For each usable row."""
        return self.is_kept[self.usable]

    def capped(self, most: int | None) -> Self:
        """With at most so many usable rows of each project, drawn by their ids."""
        if most is None:
            return self
        rows = self.index.iloc[self.usable]
        lots = pd.util.hash_pandas_object(rows["id"], index=False)
        is_over = (lots.groupby(rows["project"]).rank(method="first") > most).to_numpy()
        self.reject(is_over, f"over split.per_project: its project has more than {most:,} rows")
        return replace(self, usable=self.usable[~is_over], prints=self.prints[~is_over])

    def reject(self, chosen: np.ndarray, reason: str) -> None:
        """Leave out some of the usable rows. Each keeps the first reason that it was given."""
        self.reasons[self.usable[chosen & self.remains]] = reason


def _survey(rows: pa.RecordBatch) -> tuple[pa.RecordBatch, Fingerprints | None]:
    """The rows' small columns and any reason to reject them, and the others' fingerprints."""
    has_words = pc.match_substring_regex(rows["summary"], TWO_WORDS)
    too_short = pc.if_else(has_words, pa.scalar(None, pa.string()), "one-word summary")
    reasons = pc.coalesce(rows["error"], rows["no_summary"], too_short)
    usable = rows.select(["code", "name", "summary"]).filter(pc.is_null(reasons))
    texts = (column.fill_null("").to_pylist() for column in usable.columns)
    index = rows.select(["id", "path", "line", "split", "project", "file"])
    return index.append_column("reason", reasons), Fingerprints.of(*texts) if usable else None
