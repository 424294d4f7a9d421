"""The Transformer encoder of Figure 3."""

from torch import Tensor, nn

from m2ts.nn.attention import Attention, Memory, RelativeAttention
from m2ts.nn.layers import Dropout, FeedForward, with_positions
from m2ts.nn.packing import Packing
from m2ts.nn.params import TransformerParams


class EncoderLayer(nn.Module):
    def __init__(self, attention: Attention, params: TransformerParams, dropout: Dropout) -> None:
        super().__init__()
        self.attention, self.feed_forward = attention, FeedForward(params, dropout)

    def forward(self, x: Tensor, packing: Packing) -> Tensor:
        source = self.attention.read(Memory(x, packing))
        return self.feed_forward(self.attention(x, packing, source))


class Encoder(nn.Module):
    def __init__(self, params: TransformerParams, dropout: Dropout, reach: int = 0) -> None:
        """With a `reach`, it sees the distances between tokens up to that, and no positions."""
        super().__init__()
        self.is_relative, self.dropout = reach > 0, dropout
        attentions = (
            RelativeAttention(params, dropout, reach) if reach else Attention(params, dropout)
            for _ in range(params.layers)
        )
        self.layers = nn.ModuleList(EncoderLayer(one, params, dropout) for one in attentions)

    def forward(self, x: Tensor, packing: Packing) -> Memory:
        if not self.is_relative:
            x = with_positions(x, packing.positions, packing.width)
        x = self.dropout(x)
        for layer in self.layers:
            x = layer(x, packing)  # [N, d_model]
        return Memory(x, packing)
