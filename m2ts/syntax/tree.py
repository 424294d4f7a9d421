"""A function's syntax tree, whichever parser made it."""

from typing import NamedTuple, Self

MAX_VALUE = 48  # characters; the rest of a long literal would only slow every reader down
UNKNOWN = -1  # javalang says where only some nodes start, and where none ends

Node = tuple[str, str, int, int, int]  # its entry in each of a tree's lists


class Tree(NamedTuple):
    """Its nodes in pre-order. Parents precede children, so the first n are a tree too."""

    types: list[str]
    values: list[str]  # a name, literal, operator or keywords; empty if it has none
    parents: list[int]  # -1 for the root
    starts: list[int]  # its span, in bytes of the function's code as UTF-8
    ends: list[int]

    @classmethod
    def of(cls, nodes: list[Node]) -> Self:
        return cls._make(map(list, zip(*nodes, strict=True)))

    @property
    def labels(self) -> list[str]:
        return [f"{t} {v}" if v else t for t, v in zip(self.types, self.values, strict=True)]


class ParseError(Exception):
    pass
