"""The model as a search sees it: given each beam's words, the probabilities of the next."""

import numpy as np
import torch
from torch import Tensor, nn

from m2ts.features.batch import Batch
from m2ts.model.network import M2TS
from m2ts.nn.packing import Packing, rounded_up
from m2ts.nn.pointer import CONTEXT, preceding
from m2ts.vocabulary import PAD


class SearchState:
    """Choices are the vocabulary's words, then a place for each word that can only be copied."""

    def __init__(self, model: M2TS, batch: Batch) -> None:
        self.model, self.context = model, model.start(batch, is_search=True)
        self.vocabulary, self.device = model.sizes.summary_vocabulary, batch.code.ids.device
        self.resize(np.ones(len(batch.code.ids), int))
        if self.context.source:
            words = self.context.source.words
            ordered, places = words.sort(dim=1, stable=True)
            first = places.gather(1, torch.searchsorted(ordered, words))
            self.choice_of_copy = words.where(words < self.vocabulary, self.vocabulary + first)

    def words(self, choices: Tensor, rows: Tensor) -> Tensor:
        """The words that choices [n, ...] stand for, in those rows [n] of the batch."""
        if (source := self.context.source) is None:
            return choices
        places = (choices - self.vocabulary).clamp(min=0).flatten(1)
        copied = source.words[rows[:, None], places].view_as(choices)
        return choices.where(choices < self.vocabulary, copied)

    def step(self, history: Tensor) -> Tensor:
        """Choices so far, from BOS on, [B, beams, steps] -> probabilities [N, choices]"""
        packing, (rows, beams, steps) = self.packing, history.shape
        last = self.words(history[..., -CONTEXT:], torch.arange(rows, device=self.device))
        written = preceding(last.flatten(0, 1), PAD)[:, -1].view(rows, beams, -1)
        positions = torch.full_like(packing.slots, steps - 1)
        logits, ways = self.model.decode(written, positions, steps, packing, self.context)
        probabilities = logits.softmax(-1, dtype=torch.promote_types(logits.dtype, torch.float32))
        if ways is None:
            return probabilities
        ways = ways.softmax(-1).to(probabilities.dtype)
        generate, copy = ways[:, :1], ways[:, 1:]
        probabilities = nn.functional.pad(probabilities.mul_(generate), (0, copy.shape[1]))
        return probabilities.scatter_add_(1, self.choice_of_copy[packing.owners], copy)

    def follow(self, parents: Tensor) -> None:
        self.context.follow(parents)

    def keep(self, rows: Tensor) -> None:
        self.context.keep(rows)
        if self.context.source:
            self.choice_of_copy = self.choice_of_copy[rows]

    def resize(self, widths: np.ndarray) -> None:
        """From now on, compute only the first `widths` beams of each row."""
        is_live = np.arange(widths.max()) < widths[:, None]
        count = min(is_live.size, rounded_up(int(widths.sum()), 16))
        self.packing = Packing(is_live, count, self.device)
