"""A pretrained language model, frozen but for LoRA, on packed tokens and a search's cache.

It reads a prompt as it was pretrained to. Only the words that follow pass through the adapters, so
no gradient runs through the prompt, which is most of the text.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from m2ts.nn.attention import KeyValues, softmax
from m2ts.nn.kv_cache import KVCache, causal_bias
from m2ts.nn.packing import Packing
from m2ts.runtime.pretrained import opened, transformers_library

LORA_SCALE = 0.5  # lets the adapters share a learning rate with layers that start from nothing
ATTENTION = "m2ts_packed"

# From a layer's number, its queries [B, key heads, T * group, size] and its own keys and values.
Attend = Callable[[int, Tensor, Tensor, Tensor], Tensor]


class LanguageModel(nn.Module):
    def __init__(self, folder: Path, lora_rank: int) -> None:
        from peft import LoraConfig, inject_adapter_in_model  # slow to import

        super().__init__()
        transformers_library().AttentionInterface.register(ATTENTION, _packed_attention)
        with opened(str(folder), "the language model in") as source:
            model = source.weights(
                "AutoModel",
                attn_implementation=ATTENTION,
                dtype=torch.float32,
                use_safetensors=True,
            )
        _keep_exact(model.rotary_emb, "inv_freq")
        alpha: Any = LORA_SCALE * lora_rank
        lora = LoraConfig(r=lora_rank, lora_alpha=alpha, target_modules="all-linear")
        self.model: Any = inject_adapter_in_model(lora, model)
        self._group = model.config.num_attention_heads // model.config.num_key_value_heads
        self._adapted = [layer for layer in model.modules() if hasattr(layer, "lora_A")]

    @property
    def embedding(self) -> nn.Embedding:
        return self.model.get_input_embeddings()

    def read(self, x: Tensor, packing: Packing, is_search: bool) -> KVCache:
        """The keys and values of embedded prompts, [N, width]."""
        sources, padding = [], packing.bias(x.dtype)
        bias = causal_bias(x, packing.width).repeat_interleave(self._group, 0)

        def attend(_: int, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
            sources.append([KeyValues(keys, values, padding)])
            return softmax((queries @ keys.mT).add_(bias)) @ values

        self._enable_adapters(False)
        self._run(x, packing.positions, packing, attend)
        self._enable_adapters(True)
        return KVCache.start(sources, is_search)

    def forward(self, x: Tensor, positions: Tensor, packing: Packing, cache: KVCache) -> Tensor:
        """The states of embedded words that follow their prompts."""
        bias = cache.visible(x, packing.width).repeat_interleave(self._group, -2)

        def attend(layer: int, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
            [prompt], past = (
                cache.sources[layer],
                cache.extend(layer, KeyValues(keys, values, bias)),
            )
            early = (queries @ prompt.keys.mT).add_(prompt.bias)
            late = (queries @ past.keys.mT).add_(bias)
            widths = [early.shape[3], late.shape[3]]
            early, late = softmax(torch.cat([early, late], 3)).split_with_sizes(widths, 3)
            return early @ prompt.values + late @ past.values

        return self._run(x, positions, packing, attend)

    def _run(self, x: Tensor, positions: Tensor, packing: Packing, attend: Attend) -> Tensor:
        """transformers sees the packed tokens as one sequence, which only attention takes apart."""
        return self.model(
            inputs_embeds=x[None],
            position_ids=positions[None],
            use_cache=False,
            packing=packing,
            attend=attend,
        ).last_hidden_state[0]

    def _enable_adapters(self, enabled: bool) -> None:
        for layer in self._adapted:
            layer.enable_adapters(enabled)


def _packed_attention(
    layer: Any,
    *heads: Any,
    scaling: float,
    packing: Packing,
    attend: Attend,
    **_: Any,
) -> tuple[Tensor, None]:
    """Queries, keys and values come as [1, heads, N, size]."""
    query, key, value, _mask = heads
    queries, keys, values = (
        packing.split_heads(part[0].transpose(0, 1).contiguous(), key.shape[1])
        for part in (query * scaling, key, value)
    )
    # The queries that share keys stand side by side, as if they were further positions.
    grouped = queries.view(*keys.shape[:2], -1, keys.shape[3])
    return packing.merge_heads(
        attend(layer.layer_idx, grouped, keys, values).view_as(queries)
    ), None


def _keep_exact(module: nn.Module, buffer: str) -> None:
    """Make a buffer a plain attribute, which a change of the model's precision does not round."""
    values = module.get_buffer(buffer).clone()
    delattr(module, buffer)
    setattr(module, buffer, values)
