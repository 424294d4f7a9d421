"""Summaries for prepared functions."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from m2ts.decoding.consensus import consensus
from m2ts.decoding.search import beam_search, sample
from m2ts.features.examples import Examples
from m2ts.model.network import M2TS
from m2ts.params import DecodeParams
from m2ts.ragged import cut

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
    weight, words = model.code_embedding.weight, examples.words
    predictions = {}
    for part in cut(examples.by_length(rows), _batch_size(model, params)):
        batch = examples.batch(part, weight.device, weight.dtype)
        beams = beam_search(model, batch, params)
        chosen = [best for best, *_ in beams]
        if params.samples:
            chosen = list(map(consensus, beams, sample(model, batch, params)))
        for row, best in zip(part.tolist(), chosen, strict=True):
            predictions[row] = Prediction([words[word] for word in best.words], best.confidence)
        advance(len(part))
    return predictions


def _batch_size(model: M2TS, params: DecodeParams) -> int:
    if params.batch_size != "auto":
        return params.batch_size
    # A GPU wants as much work at once as it can get; a CPU, as much as fits its cache.
    beams = 2560 if model.code_embedding.weight.is_cuda else 81_920 // model.params.d_model
    return max(1, beams // max(5, params.beam, params.samples))
