"""Paths between a tree's leaves, through their lowest common ancestor (Alon et al.)."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from m2ts.inputs.input import CUT, Encoded, Input
from m2ts.params import Count, Natural, Section
from m2ts.ragged import Ragged, rounded_up
from m2ts.syntax.subtokens import subtokens
from m2ts.vocabulary import PAD, SPECIALS

if TYPE_CHECKING:
    from torch import Tensor

    from m2ts.corpus.parsed import Rows
    from m2ts.inputs.batch import Columns
    from m2ts.nn.packing import Packing
    from m2ts.syntax.tree import Tree

STORED_PATHS = 1000  # of each tree
MAX_NODES = 1000  # of each tree that paths run through, as their number grows with its square
LEAF_SUBTOKENS = 5

Path = tuple[int, int, int]  # its left leaf, its right leaf, and the node where it turns


class PathParams(Section):
    section, free = "paths", ("max_edges", "max_width")
    max_edges: Count
    max_width: Natural


class DrawParams(Section):
    section, free = "paths", ("max_paths",)
    max_paths: Count


class Paths(NamedTuple):
    packing: Packing
    subtokens: Tensor  # [nodes, LEAF_SUBTOKENS] of every node in the batch
    ends: Tensor  # [B, P, 2] each path's left and right leaf, among those nodes
    routes: Tensor  # [R, nodes on a path] each distinct run of node types
    route_of: Tensor  # [B, P]


class Leaves(NamedTuple):
    """A tree in which only leaves have values, as an inner node's has become its first child."""

    types: list[str]  # a leaf's has its place among its siblings
    values: list[str]
    parents: list[int]

    @classmethod
    def of(cls, tree: Tree) -> Leaves:
        nodes, places, is_inner = cls([], [], []), [], set(tree.parents)
        children: Counter[int] = Counter()

        def add(kind: str, value: str, parent: int, is_leaf: bool) -> None:
            nodes.types.append(f"{kind} {children[parent]}" if is_leaf else kind)
            nodes.values.append((value or kind) if is_leaf else "")
            nodes.parents.append(parent)
            children[parent] += 1

        for node, parent in enumerate(tree.parents[:MAX_NODES]):
            places.append(len(nodes.types))
            kind, value = tree.types[node], tree.values[node]
            add(kind, value, places[parent] if parent >= 0 else -1, node not in is_inner)
            if value and node in is_inner:
                add("value", value, places[node], True)
        return nodes


def leaf_paths(parents: list[int], params: PathParams) -> list[Path]:
    """In order of their left leaf, then their right."""
    paths: list[Path] = []
    # For each node, the leaves within reach under each of its children, with their distances.
    branches: list[list[list[tuple[int, int]]]] = [[] for _ in parents]
    for node in reversed(range(len(parents))):
        own = branches[node][::-1]
        for place, left in enumerate(own):
            for right in own[place + 1 : place + 1 + params.max_width]:
                paths += [
                    (a, b, node) for a, i in left for b, j in right if i + j <= params.max_edges
                ]
        reach = [leaf for branch in own for leaf in branch] if own else [(node, 0)]
        if node:
            branches[parents[node]].append([(a, i + 1) for a, i in reach if i < params.max_edges])
    return sorted(paths)


class AstPaths(Input[Paths]):
    name, sections = "paths", (PathParams, DrawParams)
    vocabularies = {"types": "types", "subtokens": "code"}

    def encode(self, rows: Rows) -> Encoded:
        params, trees = self.settings[PathParams], list(map(Leaves.of, rows.trees))
        found = [leaf_paths(tree.parents, params) or [(0, 0, 0)] for tree in trees]
        kept = [np.array(own, np.int16)[_spread(len(own), STORED_PATHS)] for own in found]
        return {
            "paths": Ragged.of(np.concatenate(kept), np.array(list(map(len, kept)))),
            "types": [tree.types for tree in trees],
            "parents": [tree.parents for tree in trees],
            "subtokens": [
                [s for value in tree.values for s in _subtokens(value)] for tree in trees
            ],
            CUT: [len(own) > self.settings[DrawParams].max_paths for own in found],
        }

    def collate(self, columns: Columns) -> Paths:
        drawn, parents = self._drawn(columns), columns["parents"]
        left, right, top = (drawn.values + parents.offsets[drawn.owners, None]).T
        above = parents.values.clip(0) + parents.offsets[parents.owners]
        types = np.append(columns.ids("types").values, PAD)[self._nodes_on(left, right, top, above)]
        routes, route_of = _distinct_rows(types)
        routes = np.pad(routes, [(0, rounded_up(len(routes), 256) - len(routes)), (0, 0)], "edge")

        packing = columns.packing(drawn.lengths)
        *ends, route_of = (
            Ragged(v, drawn.offsets).padded(packing.width) for v in (left, right, route_of)
        )
        leaves = columns.ids("subtokens").values.reshape(-1, LEAF_SUBTOKENS)
        return Paths(packing, *map(columns.tensor, (leaves, np.stack(ends, -1), routes, route_of)))

    def _drawn(self, columns: Columns) -> Ragged:
        """Each update draws afresh, without replacement. Otherwise the first are read."""
        paths, most = columns["paths"], self.settings[DrawParams].max_paths
        if columns.update is None:
            return paths.cropped(most)
        draws = [
            start + np.random.default_rng([*columns.update, row]).permutation(count)[:most]
            for row, start, count in zip(columns.rows, paths.offsets, paths.lengths, strict=False)
        ]
        return Ragged.of(paths.values[np.concatenate(draws)], np.minimum(paths.lengths, most))

    def _nodes_on(
        self, left: np.ndarray, right: np.ndarray, top: np.ndarray, above: np.ndarray
    ) -> np.ndarray:
        """[paths, max_edges + 1] from left to right, and then -1."""
        edges = self.settings[PathParams].max_edges
        climbs = np.empty((2, len(top), edges + 1), np.int64)  # from each end, resting at the top
        climbs[..., 0] = left, right
        for step in range(edges):
            climbs[..., step + 1] = np.where(
                climbs[..., step] == top, top, above[climbs[..., step]]
            )
        rise, fall = (climbs != top[:, None]).sum(-1, keepdims=True)
        places = np.arange(edges + 1)
        descent = np.take_along_axis(climbs[1], (rise + fall - places).clip(0), 1)
        return np.where(places > rise + fall, -1, np.where(places <= rise, climbs[0], descent))


def _spread(count: int, most: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _subtokens(value: str) -> list[str]:
    return [*subtokens(value), *[SPECIALS[PAD]] * LEAF_SUBTOKENS][:LEAF_SUBTOKENS]


def _distinct_rows(grid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """And where each row is among them. np.unique is far quicker on rows that it sees as bytes."""
    as_bytes = np.ascontiguousarray(grid).view(f"V{grid.shape[1] * grid.itemsize}").ravel()
    _, first, places = np.unique(as_bytes, return_index=True, return_inverse=True)
    return grid[first], places
