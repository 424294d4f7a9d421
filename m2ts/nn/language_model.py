"""A pretrained language model, frozen but for LoRA, on packed tokens and a search's cache.

It reads a prompt as it was pretrained to. Only the words that follow pass through the adapters, so
no gradient runs through the prompt, which is most of the text.
"""

import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from m2ts.errors import M2TSError
from m2ts.nn.attention import KeyValues, softmax
from m2ts.nn.kv_cache import KVCache
from m2ts.nn.packing import Packing
from m2ts.runtime.pretrained import opened, transformers_library
from m2ts.runtime.weights import trainable

LORA_SCALE = 0.5  # lets the adapters share a learning rate with layers that start from nothing
ATTENTION = "m2ts_packed"
CACHED_TOKENS = 640  # of prompts that a CPU reads at once, so that their states stay in its cache

# From a layer's number, its queries [B, key heads, T * group, size] and its own keys and values.
Attend = Callable[[int, Tensor, Tensor, Tensor], Tensor]


class LanguageModel(nn.Module):
    def __init__(self, folder: Path, lora_rank: int) -> None:
        super().__init__()
        transformers_library().AttentionInterface.register(ATTENTION, _packed_attention)
        with opened(str(folder), "the language model in") as source:
            whole = source.weights("AutoModelForCausalLM", use_safetensors=True)
        self.model: Any = whole.base_model
        self.head: nn.Linear = whole.get_output_embeddings()
        self._output = nn.Embedding.from_pretrained(self.head.weight)
        self._output.weight = self.head.weight
        self._adapted: list[Any] = []
        if whole.config.model_type == "llama":
            whole.set_attn_implementation(ATTENTION)
        else:
            self._pack_if_sound(whole.float())
        _keep_frequencies_exact(self.model)
        whole.requires_grad_(False)
        if lora_rank:
            _add_adapters(self.model, lora_rank)
        self._adapted = [layer for layer in self.model.modules() if hasattr(layer, "lora_A")]
        for weight in trainable(self).values():  # the frozen ones stay as they were stored
            weight.data = weight.data.float()

    @property
    def embedding(self) -> nn.Embedding:
        return self.model.get_input_embeddings()

    @property
    def output_vectors(self) -> Tensor:
        """[subwords, width], also once `head` has been prepacked."""
        return self._output.weight

    def read(self, prompts: Tensor, packing: Packing, is_search: bool) -> tuple[KVCache, Tensor]:
        """The keys and values of embedded prompts, [B, L, width], and their last states."""
        sources: dict[int, KeyValues] = {}
        states, padding = torch.zeros_like(prompts), packing.bias(prompts.dtype)

        def attend(rows: slice, layer: int, queries: Tensor, *own: Tensor) -> Tensor:
            _, heads, length, size = own[0].shape
            if layer not in sources:
                keys, values = prompts.new_zeros(2, packing.rows, heads, packing.width, size)
                sources[layer] = KeyValues(keys, values, padding)
            sources[layer].keys[rows, :, :length], sources[layer].values[rows, :, :length] = own
            return _causal_attention(queries, *own)

        self._enable_adapters(False)
        at_once = max(1, CACHED_TOKENS // packing.width) if prompts.is_cpu else packing.rows
        for rows in (slice(first, first + at_once) for first in range(0, packing.rows, at_once)):
            part = Packing.of(packing.lengths[rows], prompts.device)
            x = part.pack(prompts[rows, : part.width])
            read = self._run(x, part.positions, part, partial(attend, rows))
            states[rows, : part.width] = part.pad(read)
        self._enable_adapters(True)
        return KVCache.start([[source] for source in sources.values()], is_search), states

    def forward(self, x: Tensor, positions: Tensor, packing: Packing, cache: KVCache) -> Tensor:
        """The states of embedded words that follow their prompts."""
        bias = cache.visible(x, packing.width)

        def attend(layer: int, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
            [prompt], past = (
                cache.sources[layer],
                cache.extend(layer, KeyValues(keys, values, bias)),
            )
            early = (queries @ prompt.keys.mT).add_(prompt.bias)
            late = _biased(queries @ past.keys.mT, bias)
            widths = [early.shape[3], late.shape[3]]
            early, late = softmax(torch.cat([early, late], 3)).split_with_sizes(widths, 3)
            return early @ prompt.values + late @ past.values

        return self._run(x, positions, packing, attend)

    @torch.no_grad()
    def _pack_if_sound(self, whole: Any) -> None:
        """Refuse a model whose tokens meet anywhere but in plain attention, as Mamba's do."""
        ids = torch.arange(10, 42).view(2, 16)
        expected = whole(ids).logits[:, 8:].flatten(0, 1)
        packing = Packing.of(np.array([8, 8]), ids.device)
        prompts, words = self.embedding(ids).chunk(2, dim=1)
        try:
            whole.set_attn_implementation(ATTENTION)
            cache, _ = self.read(prompts, packing, is_search=False)
            found = self.head(self(packing.pack(words), 8 + packing.positions, packing, cache))
            torch.testing.assert_close(found, expected, atol=0.02, rtol=0.002)
        except (AssertionError, IndexError, RuntimeError, TypeError, ValueError) as error:
            raise M2TSError(
                f"a {whole.config.model_type} model cannot be used: it computes more than plain "
                "causal attention, through transformers' attention interface"
            ) from error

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


def _add_adapters(model: nn.Module, rank: int) -> None:
    from peft import LoraConfig, inject_adapter_in_model  # slow to import

    alpha: Any = LORA_SCALE * rank
    with warnings.catch_warnings(action="ignore"):  # that it has allowed for GPT-2's layout
        inject_adapter_in_model(
            LoraConfig(r=rank, lora_alpha=alpha, target_modules="all-linear"), model
        )


def _causal_attention(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    by_head = queries.unflatten(2, (keys.shape[2], -1)).transpose(2, 3)
    attended = nn.functional.scaled_dot_product_attention(
        by_head.flatten(1, 2), keys, values, is_causal=True, scale=1.0, enable_gqa=True
    )
    return attended.unflatten(1, by_head.shape[1:3]).transpose(2, 3).flatten(2, 3)


def _biased(scores: Tensor, bias: Tensor) -> Tensor:
    """A bias [..., T, places] for each of the queries that stand in a position's place."""
    by_position = scores.unflatten(2, (bias.shape[-2], -1))
    return by_position.add_(bias.unsqueeze(-2)).view_as(scores)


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
    merged = packing.merge_heads(attend(layer.layer_idx, grouped, keys, values).view_as(queries))
    return merged.view(1, len(merged), -1, query.shape[3]), None


def _keep_frequencies_exact(model: nn.Module) -> None:
    """Make the rotary ones plain attributes, which a change of precision does not round."""
    for module in model.modules():
        for name, values in list(module.named_buffers(recurse=False)):
            if "inv_freq" in name:
                delattr(module, name)
                setattr(module, name, values.clone())
