"""Scores of many predictions, each against every one of a few references."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from m2ts.scoring.bleu import add_one_bleu
from m2ts.scoring.ngrams import ORDERS
from m2ts.scoring.rouge import Subsequences, f_score

Words = Sequence[Hashable]


def runs_of(words: Words, n: int) -> Iterator[tuple[Hashable, ...]]:
    return zip(*(words[skipped:] for skipped in range(n)), strict=False)


def _occurrences(words: Words, n: int) -> Iterator[Hashable]:
    """Each n-gram with its count so far, which makes BLEU's clipped matches a set intersection."""
    counts: dict[Hashable, int] = {}
    for run in runs_of(words, n):
        counts[run] = count = counts.get(run, 0) + 1
        yield run, count


class PairwiseScorer:
    """Each method gives [predictions, references]. No prediction may be empty."""

    def __init__(self, references: Sequence[Words]) -> None:
        self._lengths = np.array([len(reference) for reference in references])
        self._subsequences = Subsequences(references)
        self._rows: dict[Hashable, int] = {}  # of `_has`, whose first is for any other n-gram
        cells = [
            (self._rows.setdefault(found, len(self._rows) + 1), column)
            for column, reference in enumerate(references)
            for n in range(1, ORDERS + 1)
            for found in _occurrences(reference, n)
        ]
        self._has = np.zeros((len(self._rows) + 1, len(references)), np.int32)
        self._has[tuple(zip(*cells, strict=True))] = 1

    def bleu(self, predictions: Sequence[Words]) -> np.ndarray:
        rows: list[int] = []
        starts = []
        for prediction in predictions:
            for n in range(1, ORDERS + 1):
                starts.append(len(rows))
                rows += [0, *(self._rows.get(found, 0) for found in _occurrences(prediction, n))]
        matches = np.add.reduceat(self._has[rows], starts).reshape(len(predictions), ORDERS, -1)
        totals = np.diff(starts, append=len(rows)).reshape(-1, ORDERS, 1) - 1
        counts = [*matches.swapaxes(0, 1), *totals.swapaxes(0, 1), self._lengths]
        return add_one_bleu(np.stack(np.broadcast_arrays(*counts), axis=-1))

    def rouge_l(self, predictions: Sequence[Words]) -> np.ndarray:
        common = np.array([self._subsequences.lengths(words) for words in predictions])
        return f_score(common, np.array([[len(words)] for words in predictions]), self._lengths)
