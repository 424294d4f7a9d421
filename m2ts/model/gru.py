"""The decoder of "M2TS (attention)": a GRU with one ordinary attention for each modality."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from m2ts.nn.attention import KeyValues, Memory, attention_weights
from m2ts.nn.layers import Dropout
from m2ts.nn.packing import Packing
from m2ts.params import ModelParams


@dataclass
class GRUCache:
    sources: list[KeyValues]
    hidden: Tensor  # [B, beams, d_model]
    is_search: bool

    def follow(self, parents: Tensor) -> None:
        self.hidden = self.hidden.take_along_dim(parents[..., None], dim=1)

    def keep(self, rows: Tensor) -> None:
        self.sources = [source.keep(rows) for source in self.sources]
        self.hidden = self.hidden[rows]


class GRUDecoder(nn.Module):
    def __init__(self, params: ModelParams, dropout: Dropout, memories: int) -> None:
        super().__init__()
        width = params.d_model
        self.initial = nn.Linear(width, width)
        self.gru = nn.GRU(width, width, batch_first=True)
        self.queries = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(memories))
        self.combine = nn.Sequential(nn.Linear(2 * width, width), nn.Tanh(), nn.LayerNorm(width))
        self.dropout = dropout

    def start(self, memories: list[Memory], is_search: bool) -> GRUCache:
        sources = []
        for states, packing in memories:
            grid = packing.pad(states)
            sources.append(KeyValues(grid, grid, packing.bias(states.dtype).squeeze(1)))
        mean_code = sources[0].bias.softmax(-1) @ sources[0].values  # [B, 1, d_model]
        return GRUCache(sources, self.initial(mean_code).tanh(), is_search)

    def forward(self, x: Tensor, packing: Packing, cache: GRUCache) -> Tensor:
        width = x.shape[1]
        sequences = packing.pad(x).view(-1, 1 if cache.is_search else packing.width, width)
        outputs, hidden = self.gru(sequences, cache.hidden.view(1, -1, width))
        cache.hidden = hidden.view_as(cache.hidden)
        outputs = outputs.reshape(packing.rows, packing.width, width)
        context = torch.zeros_like(outputs)
        for query, (keys, values, bias) in zip(self.queries, cache.sources, strict=True):
            context = context + attention_weights(query(outputs), keys, bias, width) @ values
        return self.dropout(self.combine(packing.pack(torch.cat([outputs, context], dim=-1))))
