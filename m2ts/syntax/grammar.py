"""What M2TS needs to know of a language, and parsing with tree-sitter."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar

from tree_sitter import Language, Node, Parser, Query, QueryCursor

MAX_DEPTH = 5000
LONE_CR = re.compile(rb"\r(?!\n)")
UNDECODED = re.compile("[\\udc80-\\udcff\\ufffd]")
WIDE_SPACE = re.compile(r"[^\S\x00-\x7f]")

Respelling = tuple[bytes, bytes | Callable[[re.Match[bytes]], bytes]]


@dataclass(frozen=True, slots=True)
class Parse:
    root: Node
    source: bytes  # what the nodes' offsets refer to
    shift: int  # how many bytes of wrapping precede the caller's text

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")


class Grammar(ABC):
    name: ClassVar[str]
    tree_sitter: ClassVar[object]
    # Captures @function, and as @hidden whatever could give the summary away.
    patterns: ClassVar[str]
    # Finds functions by their first line when a syntax error has derailed the parser.
    header: ClassVar[re.Pattern[bytes]]
    # What must surround a function for it to parse alone.
    wrapper: ClassVar[tuple[bytes, bytes]] = (b"", b"")
    # Rewrites of valid forms that tree-sitter lacks into ones it has. None may move a byte.
    respellings: ClassVar[tuple[Respelling, ...]]
    # Node types whose text is their value, and those whose value is their keywords or operators.
    literals: ClassVar[frozenset[str]]
    operators: ClassVar[frozenset[str]]

    @abstractmethod
    def doc(self, function: Node, parse: Parse) -> str | None:
        """The function's documentation, markup and all."""

    def encoding(self, source: bytes) -> str:
        """The encoding that a file is to be read in."""
        return "utf-8"

    def unescape(self, text: str) -> str:
        return text

    def whole(self, function: Node) -> Node:
        """The function with its decorators."""
        return function

    def stand_in(self, hidden: Node) -> bytes:
        """What must replace a hidden node for the code to stay valid."""
        return b""

    @cached_property
    def _parser(self) -> Parser:
        return Parser(Language(self.tree_sitter))

    @cached_property
    def _query(self) -> Query:
        return Query(Language(self.tree_sitter), self.patterns)

    def parse(self, source: bytes, *, wrapped: bool) -> Parse:
        before, after = self.wrapper if wrapped else (b"", b"")
        readable = LONE_CR.sub(b"\n", source) if b"\r" in source else source
        root = self._parser.parse(before + readable + after).root_node
        if root.has_error and (plain := self._respell(readable)) != readable:
            root = self._parser.parse(before + plain + after).root_node
        return Parse(root, before + source + after, len(before))

    def _respell(self, source: bytes) -> bytes:
        for pattern, replacement in self.respellings:
            source = re.sub(pattern, replacement, source)
        text = source.decode(errors="surrogateescape")
        # Names in another encoding than UTF-8, and spaces pasted from a web page.
        for odd, plain in ((UNDECODED, "_"), (WIDE_SPACE, " ")):
            text = odd.sub(partial(_same_size, plain), text)
        return text.encode()

    def capture(self, root: Node) -> tuple[list[Node], list[Node]]:
        """The functions and the hidden nodes, each in source order."""
        found = QueryCursor(self._query).captures(root)
        functions, hidden = (
            sorted(found.get(kind, ()), key=lambda node: node.start_byte)
            for kind in ("function", "hidden")
        )
        return functions, hidden


def _same_size(plain: str, odd: re.Match[str]) -> str:
    return plain * len(odd[0].encode(errors="surrogateescape"))


def is_too_deep(root: Node) -> bool:
    pending = [(root, 1)]
    while pending:
        node, depth = pending.pop()
        if depth > MAX_DEPTH:
            return True
        if depth + node.descendant_count > MAX_DEPTH:
            pending += [(child, depth + 1) for child in node.named_children]
    return False
