"""The encoder of Figure 3, of which the code and the AST each have one."""

from torch import Tensor, nn

from m2ts.nn.attention import Attention, Memory, RelativeAttention
from m2ts.nn.layers import Dropout, FeedForward, with_positions
from m2ts.nn.packing import Packing
from m2ts.params import ModelParams


class EncoderLayer(nn.Module):
    def __init__(self, params: ModelParams, dropout: Dropout, relative: bool) -> None:
        super().__init__()
        self.attention = (RelativeAttention if relative else Attention)(params, dropout)
        self.feed_forward = FeedForward(params, dropout)

    def forward(self, x: Tensor, packing: Packing) -> Tensor:
        return self.feed_forward(
            self.attention(x, packing, self.attention.read(Memory(x, packing)))
        )


class Encoder(nn.Module):
    def __init__(self, params: ModelParams, dropout: Dropout, relative: bool = False) -> None:
        super().__init__()
        self.relative, self.dropout = relative, dropout
        self.layers = nn.ModuleList(
            EncoderLayer(params, dropout, relative) for _ in range(params.layers)
        )

    def forward(self, x: Tensor, packing: Packing) -> Memory:
        x = self.dropout(
            x if self.relative else with_positions(x, packing.positions, packing.width)
        )
        for layer in self.layers:
            x = layer(x, packing)  # [N, d_model]
        return Memory(x, packing)
