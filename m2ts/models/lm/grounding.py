"""A lean towards the function's own words, where a small model would fall back on stock phrases."""

from dataclasses import dataclass

from torch import Tensor

from m2ts.nn.decoder import State, Written


@dataclass
class Grounding(State):
    """Each word has its bonus until it is written. The first word, a verb, gets none."""

    words: Tensor  # [B, K]
    bonuses: Tensor  # [B, beams, K] on their logits
    is_search: bool

    def follow(self, parents: Tensor) -> None:
        self.bonuses = self.bonuses.take_along_dim(parents[..., None], dim=1)

    def keep(self, rows: Tensor) -> None:
        self.words, self.bonuses = self.words[rows], self.bonuses[rows]

    def added_to(self, logits: Tensor, written: Written) -> Tensor:
        is_unwritten = self.words[:, None] != written.context[..., :1]  # [B, T, K]
        self.bonuses = self.bonuses * (is_unwritten if self.is_search else is_unwritten.cumprod(1))
        bonuses = written.packing.pack(self.bonuses) * (written.positions > 0)[:, None]
        return logits.scatter_add(1, self.words[written.packing.owners], bonuses.to(logits.dtype))
