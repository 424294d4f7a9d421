"""Batched beam search, and sampling."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from m2ts.decoding.state import SearchState
from m2ts.features.batch import Batch
from m2ts.features.vocabulary import BOS, EOS, PAD, UNK
from m2ts.model.network import M2TS
from m2ts.params import DecodeParams

# Finished rows leave once this share of the batch has, since leaving copies the rest.
LEAVE_AT = 0.25
SAMPLED_WORDS = 10  # the likeliest, from which samples are drawn


class Hypothesis(NamedTuple):
    words: list[int]
    log_p: float
    steps: int  # its words, and the end mark if it got one

    @property
    def confidence(self) -> float:
        """The geometric mean of its words' probabilities."""
        return math.exp(self.log_p / self.steps)


class Step(NamedTuple):
    """How each beam goes on, [B, beams] each."""

    log_p: Tensor  # -inf where it does not
    parents: Tensor
    choices: Tensor


def beam_search(model: M2TS, batch: Batch, params: DecodeParams) -> list[list[Hypothesis]]:
    """Each row's summaries, best first. A finished one keeps its place, so the beam narrows."""

    def likeliest(odds: Tensor, log_p: Tensor, room: Tensor, step: int) -> Step:
        parents = 1 if step == 1 else params.beam  # at first, all beams are the same
        best, choices = odds.topk(min(params.beam, odds.shape[-1]), sorted=False)
        totals = log_p[..., None] + best.log()
        totals[:, parents:] = -math.inf
        log_p, picks = totals.flatten(1).topk(params.beam)
        log_p[torch.arange(params.beam, device=room.device) >= room] = -math.inf
        return Step(log_p, picks // best.shape[-1], choices.flatten(1).gather(1, picks))

    return [
        sorted(found, key=lambda one: -one.log_p / one.steps**params.length_penalty)
        for found in _search(model, batch, params, params.beam, likeliest)
    ]


def sample(model: M2TS, batch: Batch, params: DecodeParams) -> list[list[Hypothesis]]:
    """Summaries drawn at random, by the same dice for every row, so that they are repeatable."""
    count = params.samples
    strata = np.random.default_rng(0).random((params.max_length, count)).argsort(1)
    dice = torch.tensor((strata + 0.5) / count, device=batch.code.ids.device)

    def drawn(odds: Tensor, log_p: Tensor, _: Tensor, step: int) -> Step:
        best, choices = odds.topk(min(SAMPLED_WORDS, odds.shape[-1]))
        running = best.cumsum(-1)
        picks = (running < dice[step - 1, :, None] * running[..., -1:]).sum(-1, keepdim=True)
        parents = torch.arange(count, device=odds.device).expand_as(log_p)
        return Step(
            log_p + best.gather(2, picks)[..., 0].log(), parents, choices.gather(2, picks)[..., 0]
        )

    return _search(model, batch, params, count, drawn)


@torch.inference_mode()
def _search(
    model: M2TS,
    batch: Batch,
    params: DecodeParams,
    beams: int,
    choose: Callable[[Tensor, Tensor, Tensor, int], Step],
) -> list[list[Hypothesis]]:
    state = SearchState(model, batch, beams)
    count, device = len(batch.code.ids), batch.code.ids.device
    finished: list[list[Hypothesis]] = [[] for _ in range(count)]
    rows = torch.arange(count, device=device)
    room = torch.full((count, 1), beams, device=device)  # summaries that a row still lacks
    history = torch.full((count, beams, 1), BOS, device=device)
    log_p = torch.zeros(count, beams, device=device)

    for step in range(1, params.max_length + 1):
        odds = _allowed(state.step(history), history, params)
        log_p, parents, choices = choose(odds, log_p, room, step)
        history = torch.cat([history.take_along_dim(parents[..., None], 1), choices[..., None]], 2)
        state.follow(parents)

        ends = log_p.isfinite() & ((choices == EOS) | (step == params.max_length))
        owners, words = rows[ends.nonzero()[:, 0]], state.words(history)[ends][:, 1:]
        for row, summary, total in zip(
            *(t.tolist() for t in (owners, words, log_p[ends])), strict=True
        ):
            finished[row].append(Hypothesis([w for w in summary if w != EOS], total, step))
        room = room - ends.sum(1, keepdim=True)
        log_p = log_p.masked_fill(ends, -math.inf)

        going = log_p.isfinite().any(1).nonzero().squeeze(1)
        if not len(going):
            break
        if len(going) <= (1 - LEAVE_AT) * len(rows):
            state.keep(going)
            rows, room, history, log_p = rows[going], room[going], history[going], log_p[going]
    return [found or [Hypothesis([], -math.inf, 1)] for found in finished]


def _allowed(odds: Tensor, history: Tensor, params: DecodeParams) -> Tensor:
    """Zero the odds of what may not come next."""
    written, n = history.shape[2] - 1, params.no_repeat
    odds[..., [PAD, UNK, BOS, *[EOS] * (written < params.min_length)]] = 0
    if 0 < n <= written:
        runs = history[..., 1:].unfold(2, n, 1)  # [B, beams, places, n]
        would_repeat = (runs[..., :-1] == history[:, :, None, written + 2 - n :]).all(-1)
        odds.scatter_(2, runs[..., -1].where(would_repeat, PAD), 0)
    return odds
