"""A pretrained language model that reads along with the decoder, which the paper does not have.

It sees a word as the mean of its pieces, so that the two keep step, and scores one by its first.
"""

from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from m2ts.features.batch import WORD_PIECES, Prompt
from m2ts.model.llama import Llama
from m2ts.nn.kv_cache import KVCache
from m2ts.nn.packing import Packing
from m2ts.nn.pointer import Scores

INITIAL_TRUST = (0.5, 0.7, 0.7)  # in the decoder, and in the advice on vocabulary and on copying
INITIAL_VOICE = 0.3  # its states enter softly, as the decoder may have learnt without them
INITIAL_LATER_PIECES = -3.0  # the log-probability that a word's first piece goes on as it does


@dataclass
class Reading:
    """What the adviser keeps of a batch."""

    cache: KVCache
    lengths: Tensor  # [B] of the prompts
    spellings: Tensor
    copyable: Tensor | None  # [B, S] words

    def keep(self, rows: Tensor) -> None:
        self.cache.keep(rows)
        self.lengths = self.lengths[rows]
        self.copyable = None if self.copyable is None else self.copyable[rows]


class Adviser(nn.Module):
    def __init__(self, folder: Path, rank: int, d_model: int) -> None:
        super().__init__()
        self.llama = Llama(folder, rank)
        width = self.llama.embedding.shape[1]
        self.norm, self.project = nn.LayerNorm(width), nn.Linear(width, d_model)
        self.by_pieces = nn.Parameter((torch.arange(WORD_PIECES + 1) > 1) * INITIAL_LATER_PIECES)
        self.trust = nn.Linear(d_model, len(INITIAL_TRUST))
        nn.init.zeros_(self.trust.weight)
        self.trust.bias = nn.Parameter(torch.tensor(INITIAL_TRUST))
        nn.init.constant_(self.norm.weight, INITIAL_VOICE)

    def read(self, prompt: Prompt, copyable: Tensor | None, is_search: bool) -> Reading:
        packing, pieces, spellings = prompt
        cache = self.llama.read(self._embed(packing.pack(pieces)), packing, is_search)
        return Reading(cache, packing.mask.sum(1), spellings, copyable)

    def forward(
        self, words: Tensor, positions: Tensor, packing: Packing, reading: Reading
    ) -> tuple[Tensor, Tensor]:
        """Its states after words [B, T], and the same at the decoder's width."""
        x = self._embed(reading.spellings[packing.pack(words)])
        states = self.llama(x, reading.lengths[packing.owners] + positions, packing, reading.cache)
        return states, self.project(self.norm(states))

    def advise(
        self, own: Scores, hidden: Tensor, states: Tensor, packing: Packing, reading: Reading
    ) -> Scores:
        """The decoder's scores blended with the adviser's, as its `hidden` states see fit."""
        in_own, in_known, in_copies = self.trust(hidden).float().split(1, dim=1)
        known = self._score(states, reading.spellings[: own.vocabulary.shape[1]])
        total = known.logsumexp(1, keepdim=True)
        vocabulary = torch.addcmul(in_own * own.vocabulary, in_known, known)
        if own.ways is None or reading.copyable is None:
            return Scores(vocabulary, None)
        copies = packing.pack(self._score(packing.pad(states), reading.spellings[reading.copyable]))
        ways = own.ways + nn.functional.pad(in_copies * (copies - total), (1, 0))
        return Scores(vocabulary, ways)

    def _embed(self, pieces: Tensor) -> Tensor:
        return nn.functional.embedding_bag(pieces, self.llama.embedding, mode="mean", padding_idx=0)

    def _score(self, states: Tensor, pieces: Tensor) -> Tensor:
        first = nn.functional.embedding(pieces[..., 0], self.llama.embedding)
        return (states @ first.mT).float() + self.by_pieces[pieces.count_nonzero(-1)].unsqueeze(-2)
