"""The small parts that the encoders and the decoder share."""

from functools import lru_cache

import torch
from torch import Tensor, nn

from m2ts.nn.params import TransformerParams


@lru_cache(maxsize=256)
def position_encoding(length: int, width: int, dtype: torch.dtype, device: torch.device) -> Tensor:
    """Eq. 4 and 5: [length, width]."""
    with torch.inference_mode(False):  # the cache outlives decoding
        rates = 10000.0 ** -(torch.arange(0, width, 2, dtype=torch.float64) / width)
        angles = torch.arange(length)[:, None] * rates
        return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1).to(device, dtype)


def with_positions(x: Tensor, positions: Tensor, length: int) -> Tensor:
    return x + position_encoding(length, x.shape[1], x.dtype, x.device).index_select(0, positions)


def word_embedding(words: int, width: int) -> nn.Embedding:
    """Its vectors start with a length of about 1, which a Transformer scales up."""
    embedding = nn.Embedding(words, width)
    nn.init.normal_(embedding.weight, std=width**-0.5)
    return embedding


class Dropout(nn.Module):
    """Dropout that draws one mask a step, of which each layer takes a window at random.

    On a CPU, fresh random numbers for every layer cost more than the layer's attention.
    """

    SLACK = 2**16  # how far apart windows can start

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate
        self._mask: Tensor | None = None

    def redraw(self) -> None:
        self._mask = None

    def forward(self, x: Tensor, residual: Tensor | None = None) -> Tensor:
        """residual + dropout(x)"""
        if not self.training or not self.rate:
            return x if residual is None else residual + x
        mask = self._window(x)
        return x * mask if residual is None else torch.addcmul(residual, x, mask)

    def _window(self, x: Tensor) -> Tensor:
        size = x.numel()
        if self._mask is None or len(self._mask) < size + self.SLACK:
            bits = torch.empty((size + self.SLACK) // 4 + 1, dtype=torch.int64, device=x.device)
            draws = bits.random_(-(2**63), None).view(torch.int16)
            self._mask = (draws >= int(self.rate * 2**16) - 2**15).to(x.dtype).div_(1 - self.rate)
        start = int(torch.randint(len(self._mask) - size, ()))
        return self._mask[start : start + size].view_as(x)


class AddNorm(nn.LayerNorm):
    """The residual connection and normalisation after each block."""

    def __init__(self, width: int, dropout: Dropout) -> None:
        super().__init__(width)
        self.dropout = dropout

    def forward(self, x: Tensor, change: Tensor) -> Tensor:  # type: ignore[override]
        return super().forward(self.dropout(change, residual=x))


class FeedForward(nn.Module):
    def __init__(self, params: TransformerParams, dropout: Dropout) -> None:
        super().__init__()
        self.widen = nn.Linear(params.d_model, params.d_ff)
        self.narrow = nn.Linear(params.d_ff, params.d_model)
        self.add_norm = AddNorm(params.d_model, dropout)

    def forward(self, x: Tensor) -> Tensor:
        return self.add_norm(x, self.narrow(self.widen(x).relu_()))
