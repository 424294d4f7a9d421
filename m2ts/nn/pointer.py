"""Copying: the decoder may point at a word of its input instead of naming one it knows."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from m2ts.features.batch import Batch
from m2ts.nn.attention import Memory
from m2ts.nn.packing import MASKED, Packing
from m2ts.vocabulary import BOS, PAD

KEY_SIZE = 64
CONTEXT = 3  # how many of the words just written are compared with those before each candidate


def preceding(words: Tensor, filler: int) -> Tensor:
    """[B, L] -> [B, L + 1, CONTEXT]: the words before each place, the nearest first."""
    return nn.functional.pad(words, (CONTEXT, 0), value=filler).unfold(1, CONTEXT, 1).flip(2)


class Copyable(NamedTuple):
    words: Tensor  # [B, S] the code's subtokens, its whole identifiers, then any hints
    keys: Tensor  # [B, S, KEY_SIZE]
    before: Tensor  # [B, S, CONTEXT]

    def keep(self, rows: Tensor) -> "Copyable":
        return Copyable(*(part.index_select(0, rows) for part in self))


class Scores(NamedTuple):
    """For the next word, before any softmax."""

    vocabulary: Tensor  # [N, V]
    ways: Tensor | None  # [N, 1 + S] a pointer's


class Pointer(nn.Module):
    def __init__(self, d_model: int, has_hints: bool) -> None:
        super().__init__()
        self.keys = nn.ModuleList(nn.Linear(d_model, KEY_SIZE) for _ in range(2 + has_hints))
        self.query = nn.Linear(d_model, KEY_SIZE)
        self.gates = nn.Linear(d_model, 1 + CONTEXT)
        nn.init.ones_(self.gates.bias)

    def read(self, batch: Batch, memories: list[Memory]) -> Copyable:
        words, read = [batch.code.words, batch.code.identifiers], [memories[0], memories[0]]
        if batch.hints:
            words, read = [*words, batch.hints.words], [*read, memories[-1]]
        keys = [m.packing.pad(key(m.states)) for key, m in zip(self.keys, read, strict=True)]
        before = [preceding(part, -1)[:, :-1] for part in words]
        before[1] = torch.full_like(before[1], -1)  # identifiers are copied one at a time
        joined = torch.cat(words, 1)
        return Copyable(joined.where(joined != BOS, PAD), torch.cat(keys, 1), torch.cat(before, 1))

    def forward(
        self, hidden: Tensor, packing: Packing, written: Tensor, source: Copyable
    ) -> Tensor:
        """Scores for using the vocabulary, then for copying each word: [N, 1 + S].

        `written` [B, T, CONTEXT] holds the last words at each step, the latest first.
        """
        queries = packing.pad(self.query(hidden) * KEY_SIZE**-0.5)
        scores = packing.pack(queries @ source.keys.mT).float()
        generate, *bonuses = self.gates(hidden).float().split(1, dim=1)
        # A small corpus cannot teach attention to carry on along a phrase, so that is built in.
        rows, written = packing.owners, packing.pack(written)
        carries_on = torch.ones_like(scores, dtype=torch.bool)
        for back, bonus in enumerate(bonuses):
            carries_on = carries_on & (source.before[..., back][rows] == written[:, back, None])
            scores = scores.addcmul(bonus, carries_on)
        return torch.cat([generate, scores + (MASKED * (source.words == PAD))[rows]], dim=1)
