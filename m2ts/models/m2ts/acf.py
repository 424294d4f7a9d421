"""AST and code fusion, Section 3.2."""

from torch import Tensor, nn

from m2ts.nn.attention import Memory, attention_weights

D_K = 64


class ACF(nn.Module):
    def __init__(self, d_model: int) -> None:
        super().__init__()
        # A 1x1 convolution over features is a linear map applied position by position.
        self.query, self.key, self.value = (
            nn.Linear(d_model, d_model, bias=False) for _ in range(3)
        )

    def forward(self, z: Tensor, ast: Memory, code: Memory) -> Memory:
        queries = ast.packing.pad(self.query(ast.states))  # Eq. 8: [B, n, d_model]
        keys = code.packing.pad(self.key(code.states))  # [B, L, d_model]
        values = code.packing.pad(self.value(code.states))
        bias = code.packing.bias(z.dtype).squeeze(1)
        fused = attention_weights(queries, keys, bias, D_K) @ values  # Eq. 9
        return Memory(ast.packing.pack(fused) + z, ast.packing)  # F' = F + Z
