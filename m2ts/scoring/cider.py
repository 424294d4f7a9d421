"""CIDEr, Eq. 15, with the clipping and length penalty of pycocoevalcap's."""

import numpy as np

from m2ts.scoring.ngrams import NGrams

SIGMA = 6


def cider(ngrams: NGrams) -> np.ndarray:
    rows = len(ngrams.expected_lengths)
    cosines = []
    for order in ngrams.orders:
        references_with = np.bincount(order.grams, order.expected > 0)[order.grams]
        rarity = np.log(rows / np.maximum(references_with, 1))
        predicted, expected = order.predicted * rarity, order.expected * rarity
        shared = ngrams.sum_by_row(order, np.minimum(predicted, expected) * expected)
        norms = ngrams.sum_by_row(order, predicted**2) * ngrams.sum_by_row(order, expected**2)
        cosines.append(shared / np.sqrt(np.where(norms > 0, norms, 1)))
    gap = np.maximum(ngrams.predicted_lengths, 1) - np.maximum(ngrams.expected_lengths, 1)
    return 10 * np.mean(cosines, axis=0) * np.exp(-(gap**2) / (2 * SIGMA**2))
