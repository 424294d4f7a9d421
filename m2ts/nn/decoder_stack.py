"""A Transformer decoder's layers. With two memories, they are Section 3.3's combined decoder."""

from collections.abc import Iterable
from typing import cast

from torch import Tensor, nn

from m2ts.nn.attention import Attention, KeyValues, Memory
from m2ts.nn.kv_cache import KVCache
from m2ts.nn.layers import Dropout, FeedForward
from m2ts.nn.packing import Packing
from m2ts.nn.params import TransformerParams


class DecoderLayer(nn.Module):
    def __init__(self, params: TransformerParams, dropout: Dropout, memories: int) -> None:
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


class DecoderStack(nn.Module):
    def __init__(self, params: TransformerParams, dropout: Dropout, memories: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            DecoderLayer(params, dropout, memories) for _ in range(params.layers)
        )

    def start(self, memories: list[Memory], is_search: bool) -> KVCache:
        sources = [cast(DecoderLayer, layer).read(memories) for layer in self.layers]
        return KVCache.start(sources, is_search)

    def forward(self, x: Tensor, packing: Packing, cache: KVCache) -> Tensor:
        bias = cache.visible(x, packing.width)
        for number, layer in enumerate(self.layers):
            x = layer(x, packing, bias, cache, number)
        return x
