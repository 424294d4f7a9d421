"""Readying a model for decoding."""

import torch
from torch import Tensor, nn

from m2ts.hardware import dtype_for, has_bfloat16
from m2ts.model.network import M2TS
from m2ts.params import Precision

TYPICAL_ROWS = 160


class PrepackedLinear(nn.Module):
    """A linear layer whose weights are in oneDNN's layout already, not put into it at each call.

    These are the two operators that torch.compile uses for frozen weights.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), TYPICAL_ROWS)
        self.bias = linear.bias

    def forward(self, x: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(x, self.packed, self.bias, "none", [], "")


def for_inference(model: M2TS, device: torch.device, precision: Precision) -> M2TS:
    dtype = dtype_for(precision, device)
    model.to(device, dtype).eval().requires_grad_(False)
    if device.type == "cpu" and dtype == torch.bfloat16 and has_bfloat16(device):
        for module in list(model.modules()):
            for name, child in module.named_children():
                if isinstance(child, nn.Linear):
                    setattr(module, name, PrepackedLinear(child))
    return model
