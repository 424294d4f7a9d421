"""Sequences without their padding.

Most layers work position by position, so they run on the real tokens of a batch laid end to end,
[N, width]. Only attention needs the padded grid, [B, heads, L, size].
"""

from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from m2ts.ragged import padded_width, rounded_up
from m2ts.runtime.device import to_device

MASKED = -1e4  # finite even in float16, so that a row with nothing to attend to gives no NaN


class _Route(NamedTuple):
    """How rows of `size` features move between the two layouts."""

    to_grid: Tensor  # the packed row of each grid row
    blanks: Tensor  # the grid rows that have none
    to_packed: Tensor  # the grid row of each packed row

    def move(self, rows: Tensor, to_grid: bool) -> Tensor:
        if not to_grid:
            return rows.index_select(0, self.to_packed)
        return rows.index_select(0, self.to_grid).index_fill_(0, self.blanks, 0)


class _Move(torch.autograd.Function):
    """Each direction is the other's gradient, which spares autograd a slow scatter."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor, route: _Route, to_grid: bool) -> Tensor:
        ctx.route, ctx.to_grid = route, to_grid
        return route.move(rows, to_grid)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return ctx.route.move(gradient.contiguous(), not ctx.to_grid), None, None


def _move(rows: Tensor, route: _Route, to_grid: bool) -> Tensor:
    return _Move.apply(rows, route, to_grid) if rows.requires_grad else route.move(rows, to_grid)


class Packing:
    def __init__(self, mask: np.ndarray, count: int, device: torch.device) -> None:
        """Pack the tokens that `mask` [B, L] marks, and enough padding to make `count` in all."""
        self.rows, self.width = mask.shape
        self.lengths = mask.sum(1)  # on the host
        order = np.argsort(~mask.ravel(), stable=True)
        self.mask = to_device(mask, device)
        self.slots = to_device(np.sort(order[:count]), device)  # [N] places in the flat grid
        self._blanks = to_device(order[count:], device)
        self._routes: dict[int, _Route] = {}

    @classmethod
    def of(cls, lengths: np.ndarray, device: torch.device) -> Self:
        mask = np.arange(padded_width(int(lengths.max()))) < lengths[:, None]
        tokens = int(lengths.sum())
        return cls(
            mask, min(mask.size, rounded_up(tokens, 2 ** max(5, tokens.bit_length() - 5))), device
        )

    @property
    def positions(self) -> Tensor:
        return self.slots % self.width

    @property
    def owners(self) -> Tensor:
        return self.slots // self.width

    def bias(self, dtype: torch.dtype) -> Tensor:
        """What attention adds to its scores to ignore the padding: [B, 1, 1, L]."""
        return (~self.mask[:, None, None]).to(dtype) * MASKED

    def pack(self, grid: Tensor) -> Tensor:
        """[B, L, ...] -> [N, ...]"""
        packed = _move(grid.reshape(self.rows * self.width, -1), self._route(1), False)
        return packed.view(-1, *grid.shape[2:])

    def pad(self, packed: Tensor) -> Tensor:
        """[N, width] -> [B, L, width]"""
        return self.split_heads(packed, 1).squeeze(1)

    def split_heads(self, packed: Tensor, heads: int) -> Tensor:
        """[N, heads * size] -> [B, heads, L, size]"""
        grid = _move(packed.view(len(packed) * heads, -1), self._route(heads), True)
        return grid.view(self.rows, heads, self.width, -1)

    def merge_heads(self, grid: Tensor) -> Tensor:
        """[B, heads, L, size] -> [N, heads * size]"""
        packed = _move(grid.flatten(0, 2), self._route(grid.shape[1]), False)
        return packed.view(len(self.slots), -1)

    def _route(self, heads: int) -> _Route:
        if heads not in self._routes:
            places = torch.arange(self.rows * heads * self.width, device=self.slots.device)
            by_slot = places.view(self.rows, heads, self.width).transpose(1, 2).reshape(-1, heads)
            to_packed = by_slot[self.slots].flatten()
            to_grid = torch.zeros_like(places).scatter_(0, to_packed, places[: len(to_packed)])
            self._routes[heads] = _Route(to_grid, by_slot[self._blanks].flatten(), to_packed)
        return self._routes[heads]
