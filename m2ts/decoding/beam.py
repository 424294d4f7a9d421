"""Batched beam search. A finished summary keeps its place, so each row ends with `beam` of them."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from m2ts.decoding.state import SearchState
from m2ts.features.batch import Batch
from m2ts.features.vocabulary import BOS, EOS, PAD, UNK
from m2ts.model.network import M2TS
from m2ts.params import DecodeParams

# Finished rows leave once this share of the batch has, since leaving copies the rest.
LEAVE_AT = 0.25


class Hypothesis(NamedTuple):
    words: list[int]
    log_p: float
    steps: int  # its words, and the end mark if it got one

    @property
    def confidence(self) -> float:
        """The geometric mean of its words' probabilities."""
        return math.exp(self.log_p / self.steps)


@torch.inference_mode()
def beam_search(model: M2TS, batch: Batch, params: DecodeParams) -> list[list[Hypothesis]]:
    """Each row's summaries, best first."""
    state, beams = SearchState(model, batch, params.beam), params.beam
    count, device = len(batch.code.ids), batch.code.ids.device
    finished: list[list[Hypothesis]] = [[] for _ in range(count)]
    rows, ranks = torch.arange(count, device=device), torch.arange(beams, device=device)
    room = torch.full((count, 1), beams, device=device)  # summaries that a row still lacks
    history = torch.full((count, beams, 1), BOS, device=device)
    log_p = torch.zeros(count, beams, device=device).masked_fill(ranks > 0, -math.inf)

    for step in range(1, params.max_length + 1):
        odds = _allowed(state.step(history), history, params)
        best, choices = odds.topk(min(beams, odds.shape[-1]), sorted=False)
        totals = (log_p[..., None] + best.log()).flatten(1)
        log_p, picks = totals.topk(beams)
        parents, choices = picks // best.shape[-1], choices.flatten(1).gather(1, picks)
        history = torch.cat([history.take_along_dim(parents[..., None], 1), choices[..., None]], 2)
        state.follow(parents)

        is_live = (ranks < room) & log_p.isfinite()
        ends = is_live & ((choices == EOS) | (step == params.max_length))
        if ends.any():
            words = state.words(history)[ends][:, 1:]
            owners = rows[ends.nonzero()[:, 0]]
            for row, summary, total in zip(
                owners.tolist(), words.tolist(), log_p[ends].tolist(), strict=True
            ):
                finished[row].append(Hypothesis([w for w in summary if w != EOS], total, step))
        is_live &= ~ends
        room = room - ends.sum(1, keepdim=True)
        log_p = log_p.masked_fill(~is_live, -math.inf)

        going = is_live.any(1).nonzero().squeeze(1)
        if not len(going):
            break
        if len(going) <= (1 - LEAVE_AT) * len(rows):
            state.keep(going)
            rows, room, history, log_p = rows[going], room[going], history[going], log_p[going]

    for hypotheses in finished:
        hypotheses.sort(key=lambda found: -found.log_p / found.steps**params.length_penalty)
    return [hypotheses or [Hypothesis([], -math.inf, 1)] for hypotheses in finished]


def _allowed(odds: Tensor, history: Tensor, params: DecodeParams) -> Tensor:
    """Zero the odds of what may not come next."""
    written, n = history.shape[2] - 1, params.no_repeat
    odds[..., [PAD, UNK, BOS, *[EOS] * (written < params.min_length)]] = 0
    if 0 < n <= written:
        runs = history[..., 1:].unfold(2, n, 1)  # [B, beams, places, n]
        would_repeat = (runs[..., :-1] == history[:, :, None, written + 2 - n :]).all(-1)
        odds.scatter_(2, runs[..., -1].where(would_repeat, PAD), 0)
    return odds
