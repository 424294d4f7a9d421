"""The n-grams of predictions and their references, counted for all rows at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np

from m2ts.ragged import Ragged
from m2ts.vocabulary import Lexicon

ORDERS = 4


@dataclass(frozen=True)
class Order:
    """An entry for each n-gram that occurs in a row's prediction or reference."""

    rows: np.ndarray
    grams: np.ndarray
    predicted: np.ndarray  # how often
    expected: np.ndarray


@dataclass(frozen=True)
class NGrams:
    predicted_lengths: np.ndarray
    expected_lengths: np.ndarray
    orders: list[Order]

    @classmethod
    def of(cls, predictions: Sequence[Sequence[Any]], references: Sequence[Sequence[Any]]) -> Self:
        count, texts = len(references), [*predictions, *references]
        words = np.fromiter(map(Lexicon([]).__getitem__, chain.from_iterable(texts)), np.int64)
        ragged = Ragged.of(words, np.array([len(text) for text in texts]))
        owners, size = ragged.owners, len(words) + 1
        starts, grams, orders = np.arange(len(words)), np.zeros_like(words), []
        for n in range(ORDERS):
            fits = starts + n < ragged.offsets[owners[starts] + 1]
            starts = starts[fits]
            grams = np.unique(grams[fits] * size + words[starts + n], return_inverse=True)[1]
            keys, entries = np.unique(owners[starts] % count * size + grams, return_inverse=True)
            sides = 2 * entries + (owners[starts] >= count)
            counts = np.bincount(sides, minlength=2 * len(keys)).reshape(-1, 2).T
            orders.append(Order(keys // size, keys % size, *counts))
        return cls(ragged.lengths[:count], ragged.lengths[count:], orders)

    def sum_by_row(self, order: Order, values: np.ndarray) -> np.ndarray:
        return np.bincount(order.rows, values, minlength=len(self.expected_lengths))
