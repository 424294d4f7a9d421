"""Trees of tree-sitter's named nodes, for Java and Python."""

from tree_sitter import Node

from m2ts.syntax.grammar import Grammar
from m2ts.syntax.tree import MAX_VALUE, ParseError, Tree


def treesitter_tree(code: str, grammar: Grammar, max_nodes: int) -> Tree:
    parse = grammar.parse(code.encode(), wrapped=True)
    if parse.root.has_error:
        raise ParseError("syntax error")
    root = parse.root.named_descendant_for_byte_range(parse.shift, parse.shift + len(code.encode()))
    assert root is not None
    source, literals, operators = parse.source, grammar.literals, grammar.operators
    labels: list[str] = []
    parents: list[int] = []
    pending = [(root, -1, 1)]
    depth = 0
    while pending and len(labels) < max_nodes:
        node, parent, level = pending.pop()
        label = node.type
        children = () if label in literals else node.named_children
        if label in operators:
            label = " ".join([label, *(part.type for part in node.children if not part.is_named)])
        elif not children:
            value = source[node.start_byte : node.end_byte].decode()
            label = f"{label} {value[:MAX_VALUE]}"
        if children:
            index, below = len(labels), level + 1
            pending += [(child, index, below) for child in reversed(children)]
        elif level > depth:
            depth = level
        labels.append(label)
        parents.append(parent)
    nodes = len(labels)
    for node, _, level in pending:
        size, height = _measure(node, literals)
        nodes, depth = nodes + size, max(depth, level - 1 + height)
    return Tree(labels, parents, nodes, depth)


def _measure(root: Node, literals: frozenset[str]) -> tuple[int, int]:
    """The size and height of a subtree that was cut off."""
    level, size, height = [root], 0, 0
    while level:
        size, height = size + len(level), height + 1
        level = [c for node in level if node.type not in literals for c in node.named_children]
    return size, height
