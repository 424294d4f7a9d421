"""The model as a search sees it: given each beam's words, the odds of the next."""

import torch
from torch import Tensor, nn

from m2ts.features.batch import Batch
from m2ts.features.packing import Packing
from m2ts.features.vocabulary import PAD
from m2ts.model.network import M2TS
from m2ts.model.pointer import CONTEXT, preceding


class SearchState:
    """Choices are the vocabulary's words, then a place for each word that can only be copied."""

    def __init__(self, model: M2TS, batch: Batch, beams: int) -> None:
        self.model, self.beams = model, beams
        memories = model.encode(batch)
        self.cache = model.decoder.start(memories, beams)
        self.source = model.pointer.read(batch, memories) if model.pointer else None
        self.vocabulary = model.sizes.summary_vocabulary
        self.packing = Packing.full(len(batch.code.ids), beams, batch.code.ids.device)
        if self.source:
            words = self.source.words
            ordered, places = words.sort(dim=1, stable=True)
            first = places.gather(1, torch.searchsorted(ordered, words))
            self.choice_of_copy = words.where(words < self.vocabulary, self.vocabulary + first)

    def words(self, choices: Tensor) -> Tensor:
        """The words that choices [B, ...] stand for."""
        if self.source is None:
            return choices
        copied = self.source.words.gather(1, (choices - self.vocabulary).clamp(min=0).flatten(1))
        return choices.where(choices < self.vocabulary, copied.view_as(choices))

    def step(self, history: Tensor) -> Tensor:
        """Choices so far, from BOS on, [B, beams, steps] -> probabilities [B, beams, choices]"""
        model, packing, (rows, beams, steps) = self.model, self.packing, history.shape
        words = self.words(history)
        positions = torch.full_like(packing.slots, steps - 1)
        hidden = model.decode(words[..., -1], positions, steps, packing, self.cache)
        logits = model.output(hidden).view(rows, beams, -1)
        odds = logits.softmax(-1, dtype=torch.promote_types(logits.dtype, torch.float32))
        if model.pointer is None or self.source is None:
            return odds
        written = preceding(words.flatten(0, 1)[:, -CONTEXT:], PAD)[:, -1].view(rows, beams, -1)
        ways = model.pointer(hidden, packing, written, self.source).softmax(-1)
        ways = ways.view(rows, beams, -1).to(odds.dtype)
        generate, copy = ways[..., :1], ways[..., 1:]
        odds = nn.functional.pad(odds.mul_(generate), (0, copy.shape[-1]))
        return odds.scatter_add_(2, self.choice_of_copy[:, None].expand_as(copy), copy)

    def follow(self, parents: Tensor) -> None:
        self.cache.follow(parents)

    def keep(self, rows: Tensor) -> None:
        self.cache.keep(rows)
        self.packing = Packing.full(len(rows), self.beams, rows.device)
        if self.source:
            self.source, self.choice_of_copy = self.source.keep(rows), self.choice_of_copy[rows]
