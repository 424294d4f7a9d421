"""The combined decoder, Section 3.3.

Teacher forcing feeds it [B, T] words at once; search feeds it [B, beams] words a step. A row's
beams then stand where its positions did, so they share the encoders' keys and values.
"""

from collections.abc import Iterable
from typing import cast

from torch import Tensor, nn

from m2ts.nn.attention import Attention, KeyValues, Memory
from m2ts.nn.kv_cache import KVCache
from m2ts.nn.layers import Dropout, FeedForward
from m2ts.nn.packing import Packing
from m2ts.params import ModelParams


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
        self, x: Tensor, packing: Packing, bias: Tensor, cache: KVCache, layer: int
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

    def start(self, memories: list[Memory], is_search: bool) -> KVCache:
        states, packing = memories[0]
        ancestry = states.new_zeros(packing.rows, 1, 0) if is_search else None
        return KVCache(
            [cast(DecoderLayer, layer).read(memories) for layer in self.layers], ancestry
        )

    def forward(self, x: Tensor, packing: Packing, cache: KVCache) -> Tensor:
        bias = cache.visible(x, packing.width)
        for number, layer in enumerate(self.layers):
            x = layer(x, packing, bias, cache, number)
        return x
