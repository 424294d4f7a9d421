"""The bounds within which tree-sitter is safe to use."""

from time import thread_time

from tree_sitter import Node, Parser, Point

MAX_DEPTH = 5000
# Ordinary code is parsed at several megabytes a second. Some broken code takes quadratic time.
GRACE_SECONDS = 1
SLOWEST_BYTES_A_SECOND = 500_000
CHUNK_BYTES = 4096


class BeyondLimit(Exception):
    """A text is not to be parsed. The message reads `kind: detail`."""


def parse_within_limits(parser: Parser, source: bytes) -> Node:
    root = parser.parse(source).root_node if len(source) <= CHUNK_BYTES else _timed(parser, source)
    if _is_too_deep(root):
        raise BeyondLimit(f"too deep: its tree has more than {MAX_DEPTH} levels")
    return root


def _timed(parser: Parser, source: bytes) -> Node:
    """Feed the parser a chunk at a time, and end its input if it takes too long."""
    deadline = thread_time() + GRACE_SECONDS + len(source) / SLOWEST_BYTES_A_SECOND
    is_parsing, is_late = True, False

    def read(offset: int, _: Point) -> bytes:
        nonlocal is_late
        is_late = is_parsing and thread_time() > deadline
        return b"" if is_late else source[offset : offset + CHUNK_BYTES]

    tree = parser.parse(read)
    is_parsing = False  # `Node.text` goes on reading
    if is_late:
        raise BeyondLimit("too slow: the parser stalls on it")
    return tree.root_node


def _is_too_deep(root: Node) -> bool:
    pending = [(root, 1)]
    while pending:
        node, depth = pending.pop()
        if depth > MAX_DEPTH:
            return True
        if depth + node.descendant_count > MAX_DEPTH:
            pending += [(child, depth + 1) for child in node.named_children]
    return False
