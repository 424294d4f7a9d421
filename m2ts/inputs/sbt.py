"""Structure-based traversal (Hu et al.): a tree as a sequence from which it can be rebuilt."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from m2ts.inputs.sequence import SequenceInput
from m2ts.params import Count, Section
from m2ts.syntax.literals import subtokens_without_literals

if TYPE_CHECKING:
    from m2ts.corpus.parsed import Rows
    from m2ts.syntax.tree import Tree


class SbtParams(Section):
    section, free = "sbt", ("max_length",)
    max_length: Count


def traversal(tree: Tree, label: Callable[[str, str], list[str]]) -> Iterator[str]:
    """For each node: `(`, its label, its children's traversals, `)`, and its label again."""
    opened: list[tuple[int, list[str]]] = []
    for node, parent in enumerate([*tree.parents, -1]):
        while opened and opened[-1][0] != parent:
            yield from [")", *opened.pop()[1]]
        if node < len(tree.parents):
            opened.append((node, label(tree.types[node], tree.values[node])))
            yield from ["(", *opened[-1][1]]


class TypeSbt(SequenceInput):
    name, sections = "sbt", (SbtParams,)

    @property
    def limit(self) -> int:
        return self.settings[SbtParams].max_length

    @staticmethod
    def label(kind: str, value: str) -> list[str]:
        return [kind]

    def sequences(self, rows: Rows) -> Iterable[Iterable[str]]:
        return (traversal(tree, self.label) for tree in rows.trees)


class ValueSbt(TypeSbt):
    @staticmethod
    def label(kind: str, value: str) -> list[str]:
        return [kind.lower(), *subtokens_without_literals(value)]
