"""ROUGE-L, Eq. 13 and 14."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

BETA = 1.2

Length = TypeVar("Length", float, np.ndarray)


class Subsequences:
    """Longest common subsequences with some references.

    A row of the usual table is the bits of one integer, with the references side by side. A spare
    bit after each takes its carry.
    """

    def __init__(self, references: Sequence[Sequence[object]]) -> None:
        self._places: dict[object, int] = {}
        self._spans, start = [], 0
        for reference in references:
            for place, word in enumerate(reference, start):
                self._places[word] = self._places.get(word, 0) | 1 << place
            self._spans.append((1 << len(reference)) - 1 << start)
            start += len(reference) + 1
        self._everything = sum(self._spans)

    def lengths(self, prediction: Sequence[object]) -> list[int]:
        row = self._everything
        for word in prediction:
            matched = row & self._places.get(word, 0)
            row = ((row + matched) | (row - matched)) & self._everything
        row ^= self._everything
        return [(row & span).bit_count() for span in self._spans]


def f_score(common: Length, predicted: Length, expected: Length) -> Length:
    return (1 + BETA**2) * common / (predicted + BETA**2 * expected)


def rouge_l(prediction: Sequence[object], reference: Sequence[object]) -> float:
    [common] = Subsequences([reference]).lengths(prediction)
    return common and f_score(common, len(prediction), len(reference))
