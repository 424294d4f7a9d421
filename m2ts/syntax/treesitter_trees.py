"""Trees of tree-sitter's named nodes, for Java and Python."""

from m2ts.syntax.grammar import Grammar
from m2ts.syntax.tree import MAX_VALUE, Node, ParseError, Tree


def treesitter_tree(code: str, grammar: Grammar) -> Tree:
    parse = grammar.parse(code.encode(), wrapped=True)
    if parse.root.has_error:
        raise ParseError("syntax error")
    source, shift = parse.source, parse.shift
    root = parse.root.named_descendant_for_byte_range(shift, shift + len(code.encode()))
    assert root is not None
    literals, operators = grammar.literals, grammar.operators
    nodes: list[Node] = []
    pending = [(root, -1)]
    while pending:
        node, parent = pending.pop()
        kind, value, (start, end) = node.type, "", node.byte_range
        if children := () if kind in literals else node.named_children:
            index = len(nodes)
            pending += [(child, index) for child in reversed(children)]
        if kind in operators:
            value = " ".join([part.type for part in node.children if not part.is_named])
        elif not children:
            value = source[start:end].decode()[:MAX_VALUE]
        nodes.append((kind, value, parent, start - shift, end - shift))
    return Tree.of(nodes)
