"""A function's syntax tree, whichever parser made it."""

from typing import NamedTuple

MAX_VALUE = 48  # characters; the rest of a long literal would only slow BERT down


class Tree(NamedTuple):
    """The first nodes in pre-order. Parents precede children, so a cut tree stays connected."""

    labels: list[str]  # "type value", or the type alone
    parents: list[int]  # -1 for the root
    nodes: int  # in the uncut tree
    depth: int


class ParseError(Exception):
    pass
