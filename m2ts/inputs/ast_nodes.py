"""A tree's nodes in pre-order, with each subtoken of a value as a leaf of its own."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from m2ts.inputs.input import CUT, Encoded, Input
from m2ts.inputs.limits import TreeLimit
from m2ts.inputs.sequence import padded_ids
from m2ts.syntax.literals import subtokens_without_literals
from m2ts.syntax.subtokens import subtokens

if TYPE_CHECKING:
    from torch import Tensor

    from m2ts.corpus.parsed import Rows
    from m2ts.inputs.batch import Columns
    from m2ts.nn.packing import Packing
    from m2ts.syntax.tree import Tree


class Graph(NamedTuple):
    packing: Packing
    ids: Tensor  # [B, n]
    adjacency: Tensor  # [B, n, n] A + I, with A the undirected parent-child matrix


class AstNodes(Input[Graph]):
    name, sections = "tree", (TreeLimit,)
    vocabularies = {"nodes": "nodes"}

    @staticmethod
    def leaves(value: str) -> list[str]:
        return subtokens_without_literals(value)

    def encode(self, rows: Rows) -> Encoded:
        limit = self.settings[TreeLimit].max_nodes
        heads = [list(islice(self._nodes(tree), limit + 1)) for tree in rows.trees]
        return {
            "nodes": [[label for label, _ in nodes[:limit]] for nodes in heads],
            "parents": [[parent for _, parent in nodes[:limit]] for nodes in heads],
            CUT: [len(nodes) > limit for nodes in heads],
        }

    def collate(self, columns: Columns) -> Graph:
        (packing, ids), parents = padded_ids(columns, "nodes"), columns["parents"]
        adjacency = np.zeros((packing.rows, packing.width, packing.width), np.float32)
        trees, nodes, above = parents.owners, parents.places, parents.values.clip(0)
        adjacency[trees, nodes, above] = adjacency[trees, above, nodes] = 1
        adjacency[trees, nodes, nodes] = 1
        return Graph(packing, ids, columns.tensor(adjacency))

    def _nodes(self, tree: Tree) -> Iterator[tuple[str, int]]:
        """Each one's label and parent."""
        places, count = [], 0  # of the tree's own nodes among all
        for kind, value, parent in zip(tree.types, tree.values, tree.parents, strict=True):
            places.append(count)
            leaves = self.leaves(value)
            yield kind, places[parent] if parent >= 0 else -1
            yield from ((leaf, count) for leaf in leaves)
            count += 1 + len(leaves)


class AstWords(AstNodes):
    """In one vocabulary with the code's words, and like them without punctuation."""

    vocabularies = {"nodes": "code"}

    @staticmethod
    def leaves(value: str) -> list[str]:
        return list(filter(str.isalnum, subtokens(value)))
