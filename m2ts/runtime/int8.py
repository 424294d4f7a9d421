"""Matrix products in 8-bit integers, through oneDNN."""

import math
from functools import cache

import torch
from torch import Tensor, nn

# oneDNN is fast only on unsigned inputs, so they are shifted up by this.
ZERO = 128
MIXED_FEATURES = 32
SMALLEST_SCALE = 1e-12  # for a row of zeros


def has_int8(device: torch.device) -> bool:
    is_x86 = bool(torch.cpu.get_capabilities().get("avx2"))
    return device.type == "cpu" and is_x86 and torch.backends.mkldnn.is_available()


def _largest_weight() -> int:
    """Without VNNI, two products are summed in 16 bits, which 8-bit weights would overflow."""
    features = torch.cpu.get_capabilities()
    return 127 if features.get("avx512_vnni") or features.get("avx_vnni") else 63


def _scales(rows: Tensor, largest: int) -> Tensor:
    return rows.abs().amax(-1, keepdim=True).div_(largest).clamp_(min=SMALLEST_SCALE)


@cache
def _hadamard(size: int) -> Tensor:
    if size == 1:
        return torch.ones(1, 1)
    return torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / 2**0.5, _hadamard(size // 2))


def _mixed(rows: Tensor) -> Tensor:
    """Rotated a few features at a time, which leaves every product of two rows as it was.

    A language model has a few huge features. Spread out, they no longer round the rest to zero.
    """
    size = math.gcd(rows.shape[-1], MIXED_FEATURES)
    return (rows.reshape(-1, size) @ _hadamard(size)).view(rows.shape)


class Int8Linear(nn.Module):
    """Each row of the weights and of the input has its own scale, so no token affects another."""

    def __init__(self, linear: nn.Linear, typical_rows: int) -> None:
        super().__init__()
        weight = _mixed(linear.weight.detach().float())
        scales = _scales(weight, _largest_weight())
        rounded = weight.div_(scales).round_().to(torch.int8)
        self.weight = torch.ops.onednn.qlinear_prepack(rounded, [typical_rows, weight.shape[1]])
        self._scales, self._zeros = scales.flatten(), torch.zeros(len(weight), dtype=torch.long)
        self.bias = linear.bias

    def forward(self, x: Tensor) -> Tensor:
        x = _mixed(x)
        scales = _scales(x, ZERO - 1)
        # Flipping the sign bit adds ZERO, and torch converts to int8 far faster than to uint8.
        rounded = x.div_(scales).round_().to(torch.int8).view(torch.uint8).bitwise_xor_(ZERO)
        weights = self.weight, self._scales, self._zeros
        product = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, ZERO, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        ).mul_(scales)
        return product if self.bias is None else product.add_(self.bias)
