"""The keys and values of everything that a decoder has read and written."""

from dataclasses import dataclass, field
from typing import Self

import torch
from torch import Tensor, nn

from m2ts.nn.attention import KeyValues
from m2ts.nn.decoder import State
from m2ts.nn.packing import MASKED
from m2ts.ragged import rounded_up

# Room is made for a few steps at once. Growing at every step would copy all that is written each
# time, and fragment the heap.
STEPS_AHEAD, PLACES_AT_ONCE = 2, 32


def causal_bias(x: Tensor, width: int) -> Tensor:
    """Hides from each of `width` places those after it."""
    return x.new_full((width, width), MASKED).triu(1)


@dataclass
class KVCache(State):
    """In a search, the words of every beam stay where they were written.

    A beam sees its own past through `ancestry`, so nothing is copied when beams change places.
    """

    sources: list[list[KeyValues]]  # for each layer, each memory
    ancestry: Tensor | None  # [B, beams, places] a bias; None when teacher forcing
    written: dict[int, KeyValues] = field(default_factory=dict)  # by layer
    used: int = 0  # places

    @classmethod
    def start(cls, sources: list[list[KeyValues]], is_search: bool) -> Self:
        keys = sources[0][0].keys
        return cls(sources, keys.new_zeros(len(keys), 1, 0) if is_search else None)

    def follow(self, parents: Tensor) -> None:
        assert self.ancestry is not None
        self.ancestry = self.ancestry.take_along_dim(parents[..., None], dim=1)

    def keep(self, rows: Tensor) -> None:
        assert self.ancestry is not None
        self.sources = [[source.keep(rows) for source in layer] for layer in self.sources]
        self._rearrange(self.ancestry, rows)

    def visible(self, x: Tensor, width: int) -> Tensor:
        """The bias of Masked-NL Attention for the words that come now."""
        if self.ancestry is None:
            return causal_bias(x, width)
        if self.used + width > self.ancestry.shape[2]:
            self._rearrange(self.ancestry, torch.arange(len(self.ancestry), device=x.device))
        self.ancestry.diagonal(self.used, dim1=1, dim2=2).zero_()  # each beam's own new word
        self.used += width
        return self.ancestry[:, None]

    def extend(self, layer: int, new: KeyValues) -> KeyValues:
        """All that a layer has written, once `visible` has made room for the new words."""
        if self.ancestry is None:
            return new
        rows, heads, width, size = new.keys.shape
        if layer not in self.written:
            blanks = new.keys.new_zeros(2, rows, heads, self.ancestry.shape[2], size)
            self.written[layer] = KeyValues(blanks[0], blanks[1], new.bias)
        keys, values, _ = self.written[layer]
        keys[:, :, self.used - width : self.used] = new.keys
        values[:, :, self.used - width : self.used] = new.values
        return KeyValues(keys, values, new.bias)

    def _rearrange(self, ancestry: Tensor, rows: Tensor) -> None:
        """Keep some rows, drop the words that no beam descends from, and make room for more."""
        ancestry = ancestry[rows]
        is_seen = (ancestry == 0).any(1)
        self.used = int(is_seen.sum(1).max())
        room = rounded_up(self.used + STEPS_AHEAD * ancestry.shape[1], PLACES_AT_ONCE) - self.used
        places = is_seen.argsort(dim=1, descending=True, stable=True)[:, : self.used]
        ancestry = ancestry.take_along_dim(places[:, None], dim=2)
        self.ancestry = nn.functional.pad(ancestry, (0, room), value=MASKED)
        places = nn.functional.pad(places, (0, room))
        for layer, past in self.written.items():
            self.written[layer] = past.at(rows, places)
