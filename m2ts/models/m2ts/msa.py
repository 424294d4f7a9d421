"""Multi-scale AST feature extraction, Section 3.1."""

from typing import Literal, Self

from pydantic import model_validator
from torch import Tensor, nn

from m2ts.inputs.ast_graph import ScaleParams
from m2ts.inputs.node_vectors import Nodes
from m2ts.params import Amount

LAST_SCALE_WEIGHT = 0.7


class MsaParams(ScaleParams):
    weights: Literal["auto", "sum"] | list[Amount]
    residual: bool

    @model_validator(mode="after")
    def _a_weight_per_scale(self) -> Self:
        if isinstance(self.weights, list) and len(self.weights) != self.scales:
            raise ValueError(
                f"msa.weights lists {len(self.weights)} weights, but msa.scales is {self.scales}"
            )
        return self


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

    def forward(self, nodes: Nodes, powers: list[Tensor]) -> Tensor:
        h = nodes.vectors  # [B, n, node width]
        z = h.new_zeros(())
        for gcn, adjacency, weight in zip(self.scales, powers, self.weights, strict=True):
            h = gcn(h, adjacency)
            z = z.add(h, alpha=weight)  # Eq. 7
        return self.project(nodes.packing.pack(z))  # [N, d_model]
