"""A graph convolution with no normalisation, as two of the baselines have it."""

import torch
from torch import Tensor, nn


class GraphLayer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.linear, self.bias = (
            nn.Linear(width, width, bias=False),
            nn.Parameter(torch.zeros(width)),
        )

    def forward(self, x: Tensor, adjacency: Tensor) -> Tensor:
        """ReLU((A + I) X W + b), from X [B, n, width] and A + I [B, n, n]."""
        return (adjacency @ self.linear(x) + self.bias).relu()
