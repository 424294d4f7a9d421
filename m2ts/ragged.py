"""Rows of unequal length in flat arrays, so that no step needs a Python loop over rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa


def cut(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def even_sample(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[:: -(-len(rows) // most)] if most else rows[:0]


def rounded_up(size: int, step: int) -> int:
    """Each new shape makes the matrix library build a new kernel, so sizes come in steps."""
    return -(-size // step) * step


def padded_width(longest: int) -> int:
    return rounded_up(longest, 8)


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def spans(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The concatenation of range(start, start + length) for each pair."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


@dataclass(frozen=True)
class Ragged:
    values: np.ndarray
    offsets: np.ndarray  # row i is values[offsets[i] : offsets[i + 1]]

    @classmethod
    def of(cls, values: np.ndarray, lengths: np.ndarray) -> Self:
        return cls(values, offsets_of(lengths))

    @classmethod
    def from_arrow(cls, lists: pa.ListArray) -> Self:
        return cls.of(lists.flatten().to_numpy(), lists.value_lengths().to_numpy())

    @classmethod
    def from_words(cls, lists: pa.ListArray, number: Callable[[str], int]) -> Self:
        """Lists of words as lists of numbers, calling `number` once for each distinct word."""
        words = lists.flatten().dictionary_encode()
        numbers = np.fromiter(map(number, words.dictionary.to_pylist()), np.uint32)
        return cls.of(numbers[words.indices.to_numpy()], lists.value_lengths().to_numpy())

    @classmethod
    def concat(cls, parts: Sequence["Ragged"]) -> Self:
        values = np.concatenate([part.values for part in parts])
        return cls.of(values, np.concatenate([part.lengths for part in parts]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, rows: np.ndarray) -> Self:
        return self.heads(rows, len(self.values))

    def heads(self, rows: np.ndarray, limit: int | np.ndarray) -> Self:
        """The first `limit` values of each of some rows."""
        lengths = np.minimum(self.lengths_of(rows), limit)
        return self.of(self.values[spans(self.offsets[rows], lengths)], lengths)

    def cropped(self, limit: int | np.ndarray) -> Self:
        return self.heads(np.arange(len(self)), limit)

    def looked_up(self, table: np.ndarray) -> Self:
        return type(self)(table[self.values], self.offsets)

    def lengths_of(self, rows: np.ndarray) -> np.ndarray:
        return self.offsets[rows + 1] - self.offsets[rows]

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @property
    def owners(self) -> np.ndarray:
        """The row of each value."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @property
    def places(self) -> np.ndarray:
        """The place of each value in its row."""
        return spans(np.zeros(len(self), int), self.lengths)

    def padded(self, width: int) -> np.ndarray:
        grid = np.zeros((len(self), width), np.int64)
        grid[np.arange(width) < self.lengths[:, None]] = self.values
        return grid
