"""The decoder's layers in "M2TS (attention)": a GRU with an ordinary attention for each memory."""

import torch
from torch import Tensor, nn

from m2ts.nn.attention import Memory
from m2ts.nn.layers import Dropout
from m2ts.nn.packing import Packing
from m2ts.nn.params import WidthParams
from m2ts.nn.rnn import RecurrentState, as_source, dot_attention, mean_of


class GRUStack(nn.Module):
    def __init__(self, params: WidthParams, dropout: Dropout, memories: int) -> None:
        super().__init__()
        width = params.d_model
        self.initial = nn.Linear(width, width)
        self.gru = nn.GRU(width, width, batch_first=True)
        self.queries = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(memories))
        self.combine = nn.Sequential(nn.Linear(2 * width, width), nn.Tanh(), nn.LayerNorm(width))
        self.dropout = dropout

    def start(self, memories: list[Memory], is_search: bool) -> RecurrentState:
        sources = list(map(as_source, memories))
        return RecurrentState(sources, [self.initial(mean_of(sources[0])).tanh()], is_search)

    def forward(self, x: Tensor, packing: Packing, state: RecurrentState) -> Tensor:
        outputs = state.run(self.gru, packing.pad(x))  # [B, T, d_model]
        context = torch.zeros_like(outputs)
        for query, source in zip(self.queries, state.sources, strict=True):
            context = context + dot_attention(query(outputs) * x.shape[1] ** -0.5, source)
        return self.dropout(self.combine(packing.pack(torch.cat([outputs, context], dim=-1))))
