"""Java trees from javalang, whose node counts match the paper's Table 1."""

from collections.abc import Iterator
from typing import Any

import javalang
from javalang.ast import Node

from m2ts.syntax.tree import MAX_VALUE, ParseError, Tree

FAILURES = (
    javalang.parser.JavaParserBaseException,
    javalang.tokenizer.LexerError,
    RecursionError,
    StopIteration,
    TypeError,
)


def javalang_tree(code: str, max_nodes: int) -> Tree:
    try:
        root = javalang.parse.parse_member_signature(code)
    except FAILURES as error:
        raise ParseError("javalang cannot parse it: it stops at Java 8") from error
    labels: list[str] = []
    parents: list[int] = []
    pending = [(root, -1, 1)]
    depth = 0
    while pending:
        node, parent, level = pending.pop()
        parts = _parts(node)
        value = " ".join(part for part in parts if isinstance(part, str))
        children = [part for part in parts if isinstance(part, Node)]
        pending += [(child, len(labels), level + 1) for child in reversed(children)]
        labels.append(f"{type(node).__name__} {value[:MAX_VALUE]}".rstrip())
        parents.append(parent)
        depth = max(depth, level)
    return Tree(labels[:max_nodes], parents[:max_nodes], len(labels), depth)


def _parts(node: Node) -> list[str | Node]:
    """A node's names, operators and children.

    They come from `vars`, as javalang's own walk misses the selectors and operators that it
    attaches to a parenthesised expression, as in `((T) o).close()`.
    """
    return list(_flatten([field for name, field in vars(node).items() if name != "documentation"]))


def _flatten(field: Any) -> Iterator[str | Node]:
    if isinstance(field, list | set):
        for item in sorted(field) if isinstance(field, set) else field:
            yield from _flatten(item)
    elif field and isinstance(field, str | Node):
        yield field
