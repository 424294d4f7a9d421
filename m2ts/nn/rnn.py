"""Recurrent encoders and decoders, over padded grids."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from m2ts.nn.attention import KeyValues, Memory, softmax
from m2ts.nn.decoder import State
from m2ts.nn.packing import Packing
from m2ts.runtime.device import to_device

# Finished summaries leave a teacher-forced scan once this share has, since leaving copies the rest.
LEAVE_AT = 0.3


def flipped(grid: Tensor, lengths: Tensor) -> Tensor:
    """Each row's first `lengths` entries in reverse, and then anything: [B, L]."""
    places = lengths[:, None] - 1 - torch.arange(grid.shape[1], device=grid.device)
    return grid.gather(1, places.clamp(min=0))


def last_states(states: Tensor, lengths: Tensor) -> Tensor:
    """[B, L, width] -> [B, 1, width]. What a one-way RNN read past a row's end is no part of it."""
    return states.take_along_dim(lengths[:, None, None] - 1, dim=1)


def encode_with(
    gru: nn.GRU, x: Tensor, packing: Packing, initial: Tensor | None = None
) -> tuple[Memory, Tensor]:
    """The states over a grid [B, L, width], and the last of them: [B, 1, width]."""
    states, _ = gru(x, None if initial is None else initial.transpose(0, 1).contiguous())
    return Memory(packing.pack(states), packing), last_states(states, packing.mask.sum(1))


def as_source(memory: Memory) -> KeyValues:
    """A memory as its own keys and values, [B, L, width], for attention with no heads."""
    grid = memory.packing.pad(memory.states)
    return KeyValues(grid, grid, memory.packing.bias(grid.dtype).squeeze(1))


def dot_attention(queries: Tensor, source: KeyValues) -> Tensor:
    """Unscaled: [B, T, width] -> [B, T, width]."""
    return softmax((queries @ source.keys.mT).add_(source.bias)) @ source.values


def mean_of(source: KeyValues) -> Tensor:
    """[B, 1, width]"""
    return source.bias.softmax(-1) @ source.values


@dataclass
class RecurrentState(State):
    sources: list[KeyValues]
    hidden: list[Tensor]  # [B, beams, width] each; one beam when teacher forcing
    is_search: bool

    def follow(self, parents: Tensor) -> None:
        self.hidden = [part.take_along_dim(parents[..., None], dim=1) for part in self.hidden]

    def keep(self, rows: Tensor) -> None:
        self.sources = [source.keep(rows) for source in self.sources]
        self.hidden = [part.index_select(0, rows) for part in self.hidden]

    def run(self, rnn: nn.GRU | nn.LSTM, x: Tensor) -> Tensor:
        """An RNN's outputs for a grid [B, T, width], where no step's input needs the last's."""
        sequences = x.reshape(-1, 1 if self.is_search else x.shape[1], x.shape[2])
        flat = tuple(part.reshape(1, len(sequences), -1) for part in self.hidden)
        outputs, after = rnn(sequences, flat if isinstance(rnn, nn.LSTM) else flat[0])
        after = after if isinstance(rnn, nn.LSTM) else [after]
        self.hidden = [new.view_as(old) for new, old in zip(after, self.hidden, strict=True)]
        return outputs.reshape(*x.shape[:2], -1)

    def scan(self, step: Callable[[Tensor], Tensor], x: Tensor, packing: Packing) -> Tensor:
        """The outputs of `step`, which takes one word of each beam, for a grid [B, T, width]."""
        if self.is_search:
            return step(x)
        longest_first = np.argsort(-packing.lengths, stable=True)
        self.keep(rows := to_device(longest_first, x.device))
        outputs = []
        for place, words in enumerate(x[rows].split(1, dim=1)[: packing.lengths.max()]):
            if (live := int((packing.lengths > place).sum())) <= (1 - LEAVE_AT) * len(rows):
                self.keep(rows := torch.arange(live, device=x.device))
            output = step(words[: len(rows)])
            outputs.append(nn.functional.pad(output, (0, 0, 0, 0, 0, len(x) - len(rows))))
        grid = nn.functional.pad(torch.cat(outputs, 1), (0, 0, 0, x.shape[1] - len(outputs)))
        return grid[to_device(longest_first.argsort(), x.device)]
