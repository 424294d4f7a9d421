"""Copying: a decoder may point at a word of its input instead of naming one that it knows."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from m2ts.nn.attention import Memory
from m2ts.nn.decoder import CONTEXT, Decoder, Scores, State, Written, preceding
from m2ts.nn.packing import MASKED
from m2ts.vocabulary import BOS, PAD

KEY_SIZE = 64
NO_WORD = -1


@dataclass
class CopyState(State):
    inner: State
    words: Tensor  # [B, S] all that the memories offer, end to end
    keys: Tensor  # [B, S, KEY_SIZE]
    before: Tensor  # [B, S, CONTEXT] the words before each

    @property
    def copyable(self) -> Tensor:
        return self.words

    def follow(self, parents: Tensor) -> None:
        self.inner.follow(parents)

    def keep(self, rows: Tensor) -> None:
        self.inner.keep(rows)
        self.words, self.keys, self.before = self.words[rows], self.keys[rows], self.before[rows]


class Copying(Decoder[CopyState]):
    def __init__(self, inner: Decoder[Any], sources: int) -> None:
        """`sources` counts the `words` and the `identifiers` among the memories."""
        super().__init__(inner.vocabulary_size, inner.width)
        self.inner = inner
        self.keys = nn.ModuleList(nn.Linear(self.width, KEY_SIZE) for _ in range(sources))
        self.query = nn.Linear(self.width, KEY_SIZE)
        self.gates = nn.Linear(self.width, 1 + CONTEXT)
        nn.init.ones_(self.gates.bias)

    def start(self, memories: list[Memory], is_search: bool) -> CopyState:
        sources = []  # each with what a phrase is made of; identifiers are copied one at a time
        for memory in memories:
            if memory.words is not None:
                sources.append((memory, memory.words, memory.words))
            if memory.identifiers is not None:
                no_phrases = torch.full_like(memory.identifiers, NO_WORD)
                sources.append((memory, memory.identifiers, no_phrases))
        read, offered, phrases = zip(*sources, strict=True)
        keys = [m.packing.pad(key(m.states)) for key, m in zip(self.keys, read, strict=True)]
        before = [preceding(words, NO_WORD)[:, :-1] for words in phrases]
        words, inner = torch.cat(offered, 1), self.inner.start(memories, is_search)
        return CopyState(
            inner, words.where(words != BOS, PAD), torch.cat(keys, 1), torch.cat(before, 1)
        )

    def forward(self, written: Written, state: CopyState) -> Scores:
        own, packing = self.inner(written, state.inner), written.packing
        queries = packing.pad(self.query(own.hidden) * KEY_SIZE**-0.5)
        copies = packing.pack(queries @ state.keys.mT).float()  # [N, S]
        generate, *bonuses = self.gates(own.hidden).float().split(1, dim=1)
        # A small corpus cannot teach attention to carry on along a phrase, so that is built in.
        rows, context = packing.owners, packing.pack(written.context)
        carries_on = torch.ones_like(copies, dtype=torch.bool)
        for back, bonus in enumerate(bonuses):
            carries_on = carries_on & (state.before[..., back][rows] == context[:, back, None])
            copies = copies.addcmul(bonus, carries_on)
        copies = copies + (MASKED * (state.words == PAD))[rows]
        return own._replace(copy_logits=torch.cat([generate, copies], dim=1))
