"""Summaries for encoded functions."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import torch

from m2ts.decoding.grounding import Source, hints
from m2ts.decoding.mbr import mbr_choice
from m2ts.decoding.params import DecodeParams
from m2ts.decoding.search import Hypothesis, beam_search, sample
from m2ts.decoding.state import SearchState
from m2ts.inputs.batch import Examples
from m2ts.models.architecture import Architecture
from m2ts.ragged import cut
from m2ts.runtime.device import release_memory, to_device
from m2ts.runtime.processes import ProcessGroup

GPU_BEAMS = 2560  # a GPU wants as much work at once as it can get


class Prediction(NamedTuple):
    words: list[str]
    hypothesis: Hypothesis


@torch.inference_mode()
def start_search(model: Architecture, examples: Examples, rows: np.ndarray) -> SearchState:
    device, dtype = model.placement
    state = model.start(examples.batch(rows, device, dtype), is_search=True)
    return SearchState(model.decoder, state, len(rows), device)


def predict(
    model: Architecture,
    examples: Examples,
    rows: np.ndarray,
    params: DecodeParams,
    sources: Mapping[int, Source] | None = None,
    advance: Callable[[int], None] = lambda _: None,
) -> dict[int, Prediction]:
    """A prediction for each of `rows`. Grounding needs their `sources`."""
    predictions, target = {}, examples.fitted[model.target]
    for part in cut(examples.by_length(rows), _batch_size(model, params)):
        search = sample if params.samples else beam_search
        state = start_search(model, examples, part)
        if params.grounding and sources:
            words, worths = hints([sources[row] for row in part.tolist()], target, examples)
            state.favour(*(to_device(a, state.device) for a in (words, params.grounding * worths)))
        found = search(state, params)
        for row, hypotheses in zip(part.tolist(), found, strict=True):
            best = mbr_choice(hypotheses, params) if params.samples else hypotheses[0]
            predictions[row] = Prediction(target.spell(best.words, examples.lexicon), best)
        if examples.is_costly:
            release_memory()
        advance(len(part))
    return predictions


def predict_together(
    group: ProcessGroup,
    model: Architecture,
    examples: Examples,
    rows: np.ndarray,
    params: DecodeParams,
    sources: Mapping[int, Source] | None = None,
    advance: Callable[[int], None] = lambda _: None,
) -> list[Prediction]:
    """One for each of `rows`, of which each process predicts its share."""
    share = rows[group.rank :: group.size]
    found = predict(
        model, examples, share, params, sources, lambda done: advance(done * group.size)
    )
    by_row = {row: one for part in group.gather(found) for row, one in part.items()}
    return [by_row[row] for row in rows]


def _batch_size(model: Architecture, params: DecodeParams) -> int:
    if params.batch_size != "auto":
        return params.batch_size
    beams, (device, _) = params.samples or params.beam, model.placement
    if device.type == "cuda":
        return max(1, GPU_BEAMS // max(5, beams))
    return max(1, model.decoder.rows_at_once(beams))
