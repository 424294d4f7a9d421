"""Multi-scale AST feature extraction, Section 3.1."""

from torch import Tensor, nn

from m2ts.features.batch import Trees
from m2ts.params import MsaParams

LAST_SCALE_WEIGHT = 0.7


def scale_weights(params: MsaParams) -> list[float]:
    if isinstance(params.weights, list):
        return params.weights
    if params.weights == "sum" or params.scales == 1:
        return [1.0] * params.scales
    earlier = range(1, params.scales)
    return [(1 - LAST_SCALE_WEIGHT) * k / sum(earlier) for k in earlier] + [LAST_SCALE_WEIGHT]


class GCN(nn.Module):
    def __init__(self, width: int, residual: bool) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(2))
        self.residual = residual

    def forward(self, h: Tensor, adjacency: Tensor) -> Tensor:
        for layer in self.layers:
            convolved = (adjacency @ layer(h)).relu()
            h = convolved + h if self.residual else convolved  # Eq. 6
        return h


class MSA(nn.Module):
    def __init__(self, params: MsaParams, node_width: int, d_model: int) -> None:
        super().__init__()
        self.scales = nn.ModuleList(GCN(node_width, params.residual) for _ in range(params.scales))
        self.weights = scale_weights(params)
        self.project = nn.Linear(node_width, d_model)

    def forward(self, trees: Trees) -> Tensor:
        h = trees.vectors  # [B, n, node width]
        z = h.new_zeros(())
        for gcn, adjacency, weight in zip(self.scales, trees.powers, self.weights, strict=True):
            h = gcn(h, adjacency)
            z = z.add(h, alpha=weight)  # Eq. 7
        return self.project(trees.packing.pack(z))  # [N, d_model]
