"""Java trees from javalang, whose node counts match the paper's Table 1."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import javalang
from javalang.ast import Node

from m2ts.syntax import tree
from m2ts.syntax.tree import MAX_VALUE, UNKNOWN, ParseError, Tree

FAILURES = (
    javalang.parser.JavaParserBaseException,
    javalang.tokenizer.LexerError,
    RecursionError,
    StopIteration,
    TypeError,
)


def javalang_tree(code: str) -> Tree:
    try:
        root = javalang.parse.parse_member_signature(code)
    except FAILURES as error:
        raise ParseError("javalang cannot parse it: it stops at Java 8") from error
    lines = code.split("\n")
    line_starts = [0, *accumulate(len(line.encode()) + 1 for line in lines)]
    nodes: list[tree.Node] = []
    pending = [(root, -1)]
    while pending:
        node, parent = pending.pop()
        parts = _parts(node)
        pending += [(part, len(nodes)) for part in reversed(parts) if isinstance(part, Node)]
        value, start = " ".join(part for part in parts if isinstance(part, str)), UNKNOWN
        if node.position:
            line, column = node.position.line - 1, node.position.column - 1
            start = line_starts[line] + len(lines[line][:column].encode())
        nodes.append((type(node).__name__, value[:MAX_VALUE].rstrip(), parent, start, UNKNOWN))
    return Tree.of(nodes)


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
