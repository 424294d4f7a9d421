"""Statements and the flow of data, told from tokens alone, so that any parser's rows have them."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from m2ts.syntax.keywords import KEYWORDS

SEPARATORS = frozenset("{};")
ASSIGNMENT = re.compile(r"[-+*/%&|^:]?=")
LOOP_ASSIGNMENTS = frozenset({"in", ":"})  # after `for`, in Python and in Java


def statement_numbers(tokens: Sequence[re.Match[str]], language: str) -> list[int]:
    """In Java a statement ends with its separator, and in Python with its line."""
    numbers = [0]
    for before, token in pairwise(tokens):
        gap = token.string[before.end() : token.start()]
        numbers.append(
            numbers[-1] + (before[0] in SEPARATORS if language == "java" else "\n" in gap)
        )
    return numbers


def data_flow(tokens: Sequence[str], statements: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Links from a variable to where its value comes from, as places among the tokens.

    In `x = y`, x is linked to y, and y to where it was last assigned or else first named.
    """
    origins: dict[str, int] = {}
    for _, group in groupby(range(len(tokens)), statements.__getitem__):
        places = list(group)
        variables = [place for place in places if _is_variable(tokens, place)]
        targets = [place for place in variables if _is_assigned(tokens, place, places[0])]
        for place in variables:
            if place not in targets:
                yield from ((target, place) for target in targets if target < place)
            is_read = place not in targets or tokens[place + 1] not in ("=", *LOOP_ASSIGNMENTS)
            if is_read and origins.setdefault(tokens[place], place) != place:
                yield place, origins[tokens[place]]
        origins |= {tokens[place]: place for place in targets}


def _is_variable(tokens: Sequence[str], place: int) -> bool:
    name, is_called = tokens[place], tokens[place + 1 : place + 2] == ["("]
    return name.isidentifier() and not (name[0].isupper() or name in KEYWORDS or is_called)


def _is_assigned(tokens: Sequence[str], place: int, statement_start: int) -> bool:
    after = tokens[place + 1] if place + 1 < len(tokens) else ""
    is_loop = after in LOOP_ASSIGNMENTS and "for" in tokens[statement_start:place]
    return is_loop or ASSIGNMENT.fullmatch(after) is not None
