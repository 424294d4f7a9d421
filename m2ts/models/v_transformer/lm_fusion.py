"""LM fusion, which the paper does not have: a pretrained language model reads along.

It sees a word as the mean of its subwords, so that it keeps step with the decoder, and scores one
by its first.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from m2ts.inputs.lm_prompt import NO_SUBWORD, WORD_SUBWORDS, Prompt, PromptParams
from m2ts.nn.attention import Memory
from m2ts.nn.decoder import Decoder, Scores, State, Written
from m2ts.nn.kv_cache import KVCache
from m2ts.nn.language_model import LanguageModel
from m2ts.params import Count

INITIAL_GATES = (0.5, 0.7, 0.7)  # for the decoder, and for the LM on the vocabulary and on copies
INITIAL_GAIN = 0.3  # its states enter softly, as the decoder may have learnt without them
INITIAL_LATER_SUBWORDS = -3.0  # the log-probability that a word's first subword goes on as it does


class LMFusionParams(PromptParams):
    lora_rank: Count


class Candidates(NamedTuple):
    """Words, as the language model scores them."""

    vectors: Tensor  # [..., words, LM width] of their first subwords
    bias: Tensor  # [..., 1, words] for how many they have

    def logits(self, states: Tensor) -> Tensor:
        return (states @ self.vectors.mT).float() + self.bias


@dataclass
class FusedState(State):
    inner: State
    cache: KVCache
    prompt_lengths: Tensor  # [B]
    spellings: Tensor
    vocabulary: Candidates
    copies: Candidates | None

    @property
    def copyable(self) -> Tensor | None:
        return self.inner.copyable

    def follow(self, parents: Tensor) -> None:
        self.inner.follow(parents)
        self.cache.follow(parents)

    def keep(self, rows: Tensor) -> None:
        self.inner.keep(rows)
        self.cache.keep(rows)
        self.prompt_lengths = self.prompt_lengths[rows]
        self.copies = self.copies and Candidates(*(part[rows] for part in self.copies))


class LMFusion(Decoder[State]):
    """Until it has `read` a batch's prompts, it is the decoder that it wraps."""

    def __init__(self, inner: Decoder[Any], folder: Path, lora_rank: int) -> None:
        super().__init__(inner.vocabulary_size, inner.width)
        self.inner, self.lm = inner, LanguageModel(folder, lora_rank)
        lm_width = self.lm.embedding.embedding_dim
        self.norm, self.project = nn.LayerNorm(lm_width), nn.Linear(lm_width, self.width)
        has_later = torch.arange(WORD_SUBWORDS + 1) > 1
        self.by_subwords = nn.Parameter(has_later * INITIAL_LATER_SUBWORDS)
        self.gates = nn.Linear(self.width, len(INITIAL_GATES))
        nn.init.zeros_(self.gates.weight)
        self.gates.bias = nn.Parameter(torch.tensor(INITIAL_GATES))
        nn.init.constant_(self.norm.weight, INITIAL_GAIN)

    def start(self, memories: list[Memory], is_search: bool) -> State:
        return self.inner.start(memories, is_search)

    def read(self, prompt: Prompt, inner: State, is_search: bool) -> FusedState:
        packing, subwords, spellings = prompt
        cache, _ = self.lm.read(
            packing.pad(self._embed(packing.pack(subwords))), packing, is_search
        )
        vocabulary = self._candidates(spellings[: self.vocabulary_size])
        copies = None if inner.copyable is None else self._candidates(spellings[inner.copyable])
        return FusedState(inner, cache, packing.mask.sum(1), spellings, vocabulary, copies)

    def forward(self, written: Written, state: State) -> Scores:
        if not isinstance(state, FusedState):
            return self.inner(written, state)
        packing, x = written.packing, self._embed(state.spellings[written.words])
        positions = state.prompt_lengths[packing.owners] + written.positions
        lm_states = self.lm(x, positions, packing, state.cache)  # [N, LM width]
        own = self.inner(written._replace(added=self.project(self.norm(lm_states))), state.inner)

        for_own, for_vocabulary, for_copies = self.gates(own.hidden).float().split(1, dim=1)
        lm_logits = state.vocabulary.logits(lm_states)
        fused = own._replace(logits=torch.addcmul(for_own * own.logits, for_vocabulary, lm_logits))
        if state.copies is None:
            return fused
        copies = packing.pack(state.copies.logits(packing.pad(lm_states)))
        copies = for_copies * (copies - lm_logits.logsumexp(1, keepdim=True))
        return fused._replace(copy_logits=own.copy_logits + nn.functional.pad(copies, (1, 0)))

    def rows_at_once(self, beams: int) -> int:
        return 1536 // max(32, beams)  # its weights fit no cache, so each step needs many rows

    def _embed(self, subwords: Tensor) -> Tensor:
        """[N, WORD_SUBWORDS] -> the mean of their vectors, [N, LM width]"""
        table, is_there = self.lm.embedding.weight, subwords != NO_SUBWORD
        shares = (is_there / is_there.sum(1, keepdim=True).clamp(min=1)).to(table.dtype)
        return nn.functional.embedding_bag(
            subwords.clamp(min=0), table, mode="sum", per_sample_weights=shares
        )

    def _candidates(self, spellings: Tensor) -> Candidates:
        bias = self.by_subwords[(spellings != NO_SUBWORD).sum(-1)].unsqueeze(-2)
        return Candidates(self.lm.output_vectors[spellings[..., 0].clamp(min=0)], bias)
