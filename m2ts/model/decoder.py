"""The combined decoder, Section 3.3.

Teacher forcing feeds it [B, T] words at once; search feeds it [B, beams] words a step. A row's
beams then stand where its positions did, so they share the encoders' keys and values.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import cast

import torch
from torch import Tensor, nn

from m2ts.features.packing import MASKED, Packing, rounded_up
from m2ts.model.attention import Attention, KeyValues, Memory
from m2ts.model.layers import Dropout, FeedForward
from m2ts.params import ModelParams

PRUNE_AT = 0.7  # words of abandoned beams leave the cache once the rest are only this share of it


@dataclass
class Cache:
    """The keys and values of everything read and written so far.

    Those of every beam stay where they were written. A beam sees its own past through
    `ancestry`, so nothing is copied when beams change places.
    """

    sources: list[list[KeyValues]]  # for each layer, each memory
    ancestry: Tensor | None  # [B, beams, words written] a bias; None when teacher forcing
    written: dict[int, KeyValues] = field(default_factory=dict)  # by layer

    def follow(self, parents: Tensor) -> None:
        assert self.ancestry is not None
        self.ancestry = self.ancestry.take_along_dim(parents[..., None], dim=1)
        is_seen = (self.ancestry == 0).any(1)
        needed = rounded_up(int(is_seen.sum(1).max()), 8)
        if needed <= PRUNE_AT * is_seen.shape[1]:
            places = is_seen.argsort(dim=1, descending=True, stable=True)[:, :needed]
            self.ancestry = self.ancestry.take_along_dim(places[:, None], dim=2)
            for layer, past in self.written.items():
                self.written[layer] = past.at(places)

    def keep(self, rows: Tensor) -> None:
        assert self.ancestry is not None
        self.sources = [[source.keep(rows) for source in layer] for layer in self.sources]
        self.written = {layer: past.keep(rows) for layer, past in self.written.items()}
        self.ancestry = self.ancestry[rows]

    def visible(self, x: Tensor, width: int) -> Tensor:
        """The bias of Masked-NL Attention for the words that come now."""
        hidden = x.new_full((width, width), MASKED)
        if self.ancestry is None:
            return hidden.triu(1)
        itself = hidden.fill_diagonal_(0).expand(len(self.ancestry), -1, -1)
        self.ancestry = torch.cat([self.ancestry, itself], dim=2)
        return self.ancestry[:, None]

    def extend(self, layer: int, new: KeyValues) -> KeyValues:
        if past := self.written.get(layer):
            keys, values = (
                torch.cat([past.keys, new.keys], 2),
                torch.cat([past.values, new.values], 2),
            )
            new = KeyValues(keys, values, new.bias)
        self.written[layer] = new
        return new


class DecoderLayer(nn.Module):
    def __init__(self, params: ModelParams, dropout: Dropout, memories: int) -> None:
        super().__init__()
        self.masked_attention = Attention(params, dropout)
        # Code Attention, then ACF Attention.
        self.attentions = nn.ModuleList(Attention(params, dropout) for _ in range(memories))
        self.feed_forward = FeedForward(params, dropout)

    def read(self, memories: list[Memory]) -> list[KeyValues]:
        return list(map(Attention.read, cast(Iterable[Attention], self.attentions), memories))

    def forward(
        self, x: Tensor, packing: Packing, bias: Tensor, cache: Cache, layer: int
    ) -> Tensor:
        words = self.masked_attention.read(Memory(x, packing))._replace(bias=bias)
        x = self.masked_attention(x, packing, cache.extend(layer, words))  # S_1
        for attention, source in zip(self.attentions, cache.sources[layer], strict=True):
            x = attention(x, packing, source)  # S_2, then S
        return self.feed_forward(x)


class CombinedDecoder(nn.Module):
    def __init__(self, params: ModelParams, dropout: Dropout, memories: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            DecoderLayer(params, dropout, memories) for _ in range(params.layers)
        )

    def start(self, memories: list[Memory], is_search: bool) -> Cache:
        states, packing = memories[0]
        ancestry = states.new_zeros(packing.rows, 1, 0) if is_search else None
        return Cache([cast(DecoderLayer, layer).read(memories) for layer in self.layers], ancestry)

    def forward(self, x: Tensor, packing: Packing, cache: Cache) -> Tensor:
        bias = cache.visible(x, packing.width)
        for number, layer in enumerate(self.layers):
            x = layer(x, packing, bias, cache, number)
        return x
