"""Readying a model for decoding."""

from typing import TypeVar

import torch
from torch import Tensor, nn

from m2ts.params import Precision
from m2ts.runtime.device import dtype_for, has_bfloat16

TYPICAL_ROWS = 160

Model = TypeVar("Model", bound=nn.Module)


class PrepackedLinear(nn.Module):
    """A linear layer whose weights are in oneDNN's layout already, not put into it at each call.

    These are the two operators that torch.compile uses for frozen weights.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), TYPICAL_ROWS)
        self.bias = linear.bias

    def forward(self, x: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(x, self.weight, self.bias, "none", [], "")


def for_inference(model: Model, device: torch.device, precision: Precision) -> Model:
    dtype = dtype_for(precision, device)
    model.to(device, dtype).eval().requires_grad_(False)
    if device.type == "cpu" and dtype == torch.bfloat16 and has_bfloat16(device):
        for module in list(model.modules()):
            for name, child in module.named_children():
                if isinstance(child, nn.Linear):
                    setattr(module, name, PrepackedLinear(child))
    return model
