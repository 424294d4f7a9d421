"""Parsed functions, as an input is given them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from m2ts.errors import M2TSError
from m2ts.store import read_columns
from m2ts.syntax.tree import Tree


@dataclass(frozen=True)
class Rows:
    """A chunk of them. A column is read only when it is asked for, by the process that asks."""

    read: Callable[[str], pa.Array]
    train_places: np.ndarray  # each one's place among the training rows, or -1
    with_summaries: bool = False

    @classmethod
    def of(cls, parsed: pa.RecordBatch) -> Self:
        """Functions that are in no corpus."""
        return cls(parsed.column, np.full(len(parsed), -1))

    def __len__(self) -> int:
        return len(self.train_places)

    def column(self, name: str) -> pa.Array:
        if name == "summary" and not self.with_summaries:
            raise M2TSError("an input may read summaries in `fit`, but in `encode` they would leak")
        return self.read(name)

    @property
    def code(self) -> list[str]:
        """Without comments and docstrings."""
        return self.column("code").to_pylist()

    @property
    def names(self) -> list[str]:
        return self.column("name").to_pylist()

    @property
    def languages(self) -> list[str]:
        return self.column("language").to_pylist()

    @property
    def contexts(self) -> list[str | None]:
        """The names of each one's file and class, where they are known."""
        return self.column("context").to_pylist()

    @property
    def summaries(self) -> list[str]:
        return self.column("summary").to_pylist()

    @property
    def trees(self) -> list[Tree]:
        return list(map(Tree, *(self.column(name).to_pylist() for name in Tree._fields)))

    def labelled(self) -> Self:
        return replace(self, with_summaries=True)

    def where(self, is_kept: np.ndarray) -> Self:
        read = partial(_filtered, self.read, is_kept)
        return replace(self, read=read, train_places=self.train_places[is_kept])


def read_rows(parsed: Path) -> list[Rows]:
    """The chunks of the file that `parse` wrote."""
    is_train = is_in_split(parsed, "train")
    places = np.where(is_train, is_train.cumsum() - 1, -1)
    metadata = pq.read_metadata(parsed)
    sizes = [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]
    return [
        Rows(partial(_read_group, parsed, group), own)
        for group, own in enumerate(np.split(places, np.cumsum(sizes)[:-1]))
    ]


def training_rows(chunks: list[Rows]) -> list[Rows]:
    training = (rows.where(rows.train_places >= 0).labelled() for rows in chunks)
    return [rows for rows in training if len(rows)]


def is_in_split(parsed: Path, split: str) -> np.ndarray:
    found = np.asarray(pc.equal(read_columns(parsed, "split")["split"], split))
    if not found.any():
        raise M2TSError(f"no {split} row could be parsed")
    return found


def _read_group(parsed: Path, group: int, name: str) -> pa.Array:
    with pq.ParquetFile(parsed) as file:
        return file.read_row_group(group, [name], use_threads=False)[name].combine_chunks()


def _filtered(read: Callable[[str], pa.Array], is_kept: np.ndarray, name: str) -> pa.Array:
    return read(name).filter(is_kept)
