"""Summaries for prepared functions."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from m2ts.decoding.mbr import mbr_choice
from m2ts.decoding.search import beam_search, sample
from m2ts.features.examples import Examples
from m2ts.model.network import M2TS
from m2ts.params import DecodeParams
from m2ts.ragged import cut
from m2ts.runtime.device import release_memory
from m2ts.runtime.processes import ProcessGroup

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
        if params.samples:
            chosen = [mbr_choice(samples, params) for samples in sample(model, batch, params)]
        else:
            chosen = [best for best, *_ in beam_search(model, batch, params)]
        for row, best in zip(part.tolist(), chosen, strict=True):
            predictions[row] = Prediction([words[word] for word in best.words], best.confidence)
        if model.adviser:
            release_memory()
        advance(len(part))
    return predictions


def predict_together(
    group: ProcessGroup,
    model: M2TS,
    examples: Examples,
    rows: np.ndarray,
    params: DecodeParams,
    advance: Callable[[int], None] = lambda _: None,
) -> list[list[str]]:
    """The words of each of `rows`, of which each process predicts its share."""
    share = rows[group.rank :: group.size]
    found = predict(model, examples, share, params, lambda done: advance(done * group.size))
    words = {row: one.words for part in group.gather(found) for row, one in part.items()}
    return [words[row] for row in rows]


def _batch_size(model: M2TS, params: DecodeParams) -> int:
    if params.batch_size != "auto":
        return params.batch_size
    beams = max(5, params.samples or params.beam)
    # A GPU wants as much work at once as it can get; a CPU, as much as fits its cache.
    if model.code_embedding.weight.is_cuda:
        return max(1, 2560 // beams)
    if model.adviser:  # its weights fit no cache, so each step should use them on many rows
        return max(1, 1536 // max(32, beams))
    return max(1, 81_920 // model.params.d_model // beams)
