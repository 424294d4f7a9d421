"""Summaries for prepared functions."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from m2ts.decoding.beam import beam_search
from m2ts.features.examples import Examples
from m2ts.model.network import M2TS
from m2ts.params import DecodeParams

SEARCH = "search.json"  # where a model folder keeps the `decode` params that it was scored with


class Prediction(NamedTuple):
    words: list[str]
    confidence: float


def predict(
    model: M2TS,
    examples: Examples,
    rows: np.ndarray,
    params: DecodeParams,
    advance: Callable[[int], None] = lambda _: None,
) -> dict[int, Prediction]:
    """A prediction for each of `rows`."""
    weight, words = next(model.parameters()), examples.words
    ordered = examples.by_length(rows)
    predictions = {}
    for start in range(0, len(ordered), params.batch_size):
        part = ordered[start : start + params.batch_size]
        found = beam_search(model, examples.batch(part, weight.device, weight.dtype), params)
        for row, (best, *_) in zip(part.tolist(), found, strict=True):
            predictions[row] = Prediction([words[word] for word in best.words], best.confidence)
        advance(len(part))
    return predictions
