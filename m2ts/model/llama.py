"""A pretrained language model of the Llama family, frozen but for low-rank adapters.

It reads a prompt as it was pretrained to. Only the words that follow pass through the adapters, so
no gradient runs through the prompt, which is most of the text. The pretrained weights are buffers,
which optimisers and checkpoints pass over.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from m2ts.nn.attention import KeyValues, softmax
from m2ts.nn.kv_cache import KVCache
from m2ts.nn.packing import MASKED, Packing
from m2ts.runtime.pretrained import SHAPE, WEIGHTS, LlamaShape
from m2ts.store import read_json

ADAPTER_SCALE = 0.5  # lets the adapters share a learning rate with layers that start from nothing

Attend = Callable[[Tensor, KeyValues], Tensor]


class Adapted(nn.Module):
    """A frozen linear map, and a change to it of low rank (Hu et al.'s LoRA)."""

    def __init__(self, weight: Tensor, rank: int) -> None:
        super().__init__()
        self.frozen = nn.Linear(weight.shape[1], weight.shape[0], bias=False, device="meta")
        del self.frozen.weight
        self.frozen.register_buffer("weight", weight, persistent=False)
        self.down = nn.Linear(weight.shape[1], rank, bias=False)
        self.up = nn.Parameter(torch.zeros(rank, weight.shape[0]))

    def forward(self, x: Tensor, adapt: bool) -> Tensor:
        y = self.frozen(x)
        return y.addmm_(self.down(x), self.up, alpha=ADAPTER_SCALE) if adapt else y


class Norm(nn.Module):
    def __init__(self, weight: Tensor, epsilon: float) -> None:
        super().__init__()
        self.weight, self.epsilon = nn.Buffer(weight, persistent=False), epsilon

    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.rms_norm(x, self.weight.shape, self.weight, self.epsilon)


class Block(nn.Module):
    def __init__(self, weight: Callable[[str], Tensor], shape: LlamaShape, rank: int) -> None:
        super().__init__()

        def joined(*names: str) -> Adapted:
            return Adapted(torch.cat([weight(f"{name}_proj") for name in names]), rank)

        self.shape = shape
        self.attention_norm = Norm(weight("input_layernorm"), shape.epsilon)
        self.project = joined("self_attn.q", "self_attn.k", "self_attn.v")
        self.output = joined("self_attn.o")
        self.feed_forward_norm = Norm(weight("post_attention_layernorm"), shape.epsilon)
        self.widen, self.narrow = joined("mlp.gate", "mlp.up"), joined("mlp.down")

    def forward(
        self, x: Tensor, rotation: Tensor, packing: Packing, attend: Attend, adapt: bool
    ) -> Tensor:
        heads, key_heads, size = self.shape.heads, self.shape.key_heads, self.shape.head_size
        projected = self.project(self.attention_norm(x), adapt).unflatten(1, (-1, size))
        turned, values = projected.split_with_sizes([heads + key_heads, key_heads], 1)
        turned = torch.addcmul(turned * rotation[0], turned.roll(size // 2, 2), rotation[1])
        queries, keys = turned.split_with_sizes([heads, key_heads], 1)
        queries, keys, values = (
            packing.split_heads(part.contiguous(), key_heads)
            for part in (queries * size**-0.5, keys, values)
        )
        # A group's queries stand side by side as if they were further positions.
        grouped = queries.view(packing.rows, key_heads, -1, size)
        mixed = attend(grouped, KeyValues(keys, values, packing.bias(x.dtype))).view_as(queries)
        x = x + self.output(packing.merge_heads(mixed), adapt)
        gate, wide = self.widen(self.feed_forward_norm(x), adapt).chunk(2, 1)
        return x + self.narrow(nn.functional.silu(gate) * wide, adapt)


class Llama(nn.Module):
    def __init__(self, folder: Path, rank: int) -> None:
        super().__init__()
        self.shape = shape = LlamaShape(**read_json(folder / SHAPE))
        self.group = shape.heads // shape.key_heads
        weights = load_file(folder / WEIGHTS)

        def weight(layer: int, name: str) -> Tensor:
            return weights[f"layers.{layer}.{name}.weight"]

        self.embedding = nn.Buffer(weights["embed_tokens.weight"], persistent=False)
        self.blocks = nn.ModuleList(
            Block(partial(weight, layer), shape, rank) for layer in range(shape.layers)
        )
        self.norm = Norm(weights["norm.weight"], shape.epsilon)

    def read(self, x: Tensor, packing: Packing, is_search: bool) -> KVCache:
        """The keys and values of embedded prompts, [N, width]."""
        cache = KVCache([], x.new_zeros(packing.rows, 1, 0) if is_search else None)
        bias = x.new_full((packing.width,) * 2, MASKED).triu(1).repeat_interleave(self.group, 0)

        def attend(queries: Tensor, own: KeyValues) -> Tensor:
            cache.sources.append([own])
            return softmax((queries @ own.keys.mT).add_(bias)) @ own.values

        rotation = self._rotation(packing.positions, x.dtype)
        for block in self.blocks:
            x = block(x, rotation, packing, attend, adapt=False)
        return cache

    def forward(self, x: Tensor, positions: Tensor, packing: Packing, cache: KVCache) -> Tensor:
        """The states of embedded words that follow their prompts."""
        bias = cache.visible(x, packing.width).repeat_interleave(self.group, -2)

        def attend(layer: int, queries: Tensor, own: KeyValues) -> Tensor:
            [prompt], past = cache.sources[layer], cache.extend(layer, own)
            early = (queries @ prompt.keys.mT).add_(prompt.bias)
            late = (queries @ past.keys.mT).add_(bias)
            widths = [early.shape[3], late.shape[3]]
            early, late = softmax(torch.cat([early, late], 3)).split_with_sizes(widths, 3)
            return early @ prompt.values + late @ past.values

        rotation = self._rotation(positions, x.dtype)
        for layer, block in enumerate(self.blocks):
            x = block(x, rotation, packing, partial(attend, layer), adapt=True)
        return self.norm(x)

    def _rotation(self, positions: Tensor, dtype: torch.dtype) -> Tensor:
        """Rotary positions, as factors for a head and for its halves swapped: [2, N, 1, size]."""
        size = self.shape.head_size
        exponents = torch.arange(0, size, 2, device=positions.device) / size
        angles = positions[:, None, None] * self.shape.rotary_base**-exponents
        cos, sin = angles.cos(), angles.sin()
        return torch.stack([torch.cat([cos, cos], 2), torch.cat([-sin, sin], 2)]).to(dtype)
