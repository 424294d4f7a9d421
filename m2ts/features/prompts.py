"""What an adviser reads before it writes: a function, then the summary of its nearest neighbour."""

from collections.abc import Mapping
from functools import cache, partial

import numpy as np
import torch

from m2ts.features.batch import HINT_MARKS, WORD_PIECES, Prompt
from m2ts.nn.packing import Packing
from m2ts.ragged import Ragged, cut
from m2ts.runtime.device import to_device


class Prompter:
    def __init__(self, columns: Mapping[str, Ragged], spellings: np.ndarray) -> None:
        self.columns, self.spellings = columns, spellings
        self._spellings_on = cache(partial(to_device, spellings))

    def lengths_of(self, rows: np.ndarray) -> np.ndarray:
        owners = (self._tokens(part, np.zeros(len(part), bool))[0] for part in cut(rows, 4096))
        return np.concatenate([np.zeros(0, int), *map(np.bincount, owners)])

    def __call__(self, rows: np.ndarray, device: torch.device, unhinted: np.ndarray) -> Prompt:
        owners, pieces = self._tokens(rows, unhinted)
        places = Ragged.of(np.argsort(owners, stable=True), np.bincount(owners))
        packing = Packing.of(places.lengths, device)
        grid = to_device(pieces[places.padded(packing.width)], device)
        return Prompt(packing, grid, self._spellings_on(device))

    def _tokens(self, rows: np.ndarray, unhinted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each token's place in `rows`, and its pieces."""
        code = self.columns["pieces"][rows]
        pieces = np.pad(code.values[:, None], [(0, 0), (0, WORD_PIECES - 1)])
        if "hints" not in self.columns:
            return code.owners, pieces
        hints, marks = self.columns["hints"][rows], self.columns["marks"][rows]
        _, ranks, *_ = np.unravel_index(marks.values, tuple(HINT_MARKS.values()))
        is_read = (ranks == 0) & ((hints.lengths > 1) & ~unhinted)[hints.owners]
        return (
            np.concatenate([code.owners, hints.owners[is_read]]),
            np.concatenate([pieces, self.spellings[hints.values[is_read]]]),
        )
