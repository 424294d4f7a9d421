"""BLEU-4, Eq. 11, in four variants that differ too much to be mixed.

Each takes `counts`: matches and totals for the four orders, then the reference's length.
"""

from fractions import Fraction
from functools import cache
from math import prod
from typing import NamedTuple

import numpy as np

from m2ts.scoring.ngrams import ORDERS, NGrams


def bleu_counts(ngrams: NGrams) -> np.ndarray:
    matches = [ngrams.sum_by_row(o, np.minimum(o.predicted, o.expected)) for o in ngrams.orders]
    totals = [np.maximum(ngrams.predicted_lengths - n, 0) for n in range(ORDERS)]
    return np.stack([*matches, *totals, ngrams.expected_lengths], axis=-1)


def _bleu(counts: np.ndarray, added: list[int], added_length: int = 0) -> np.ndarray:
    matches, totals, expected = counts[..., :ORDERS], counts[..., ORDERS:-1], counts[..., -1]
    predicted = totals[..., 0]
    precision = ((matches + added) / np.maximum(totals + added, 1)).prod(-1) ** (1 / ORDERS)
    shortness = (expected + added_length) / np.maximum(predicted + added_length, 1)
    return precision * np.exp(np.minimum(0, 1 - shortness)) * (predicted > 0)


def add_one_bleu(counts: np.ndarray) -> np.ndarray:
    return _bleu(counts, [1, 1, 1, 1])


def codexglue_bleu(counts: np.ndarray) -> np.ndarray:
    return _bleu(counts, [0, 1, 1, 1], added_length=1)


def unsmoothed_bleu(counts: np.ndarray) -> np.ndarray:
    return _bleu(counts, [0, 0, 0, 0])


class _Precision(NamedTuple):
    """Unlike a Fraction, it keeps its denominator, as nltk's smoothing needs."""

    numerator: int
    denominator: int


def nltk_bleu(counts: np.ndarray) -> np.ndarray:
    from nltk.translate.bleu_score import SmoothingFunction, brevity_penalty  # slow to import

    @cache
    def score(*row: int) -> float:
        matches, totals, length = row[:ORDERS], row[ORDERS:-1], row[ORDERS]
        if not matches[0]:
            return 0.0
        raw = [_Precision(m, max(t, 1)) for m, t in zip(matches, totals, strict=True)]
        smoothed = SmoothingFunction().method4(raw, None, None, length)
        precisions = (Fraction(*p) if isinstance(p, _Precision) else p for p in smoothed)
        return brevity_penalty(row[-1], length) * prod(filter(None, precisions)) ** (1 / ORDERS)

    return np.array([score(*row) for row in counts.astype(int).tolist()])
