"""What M2TS needs to know of a language, and parsing with tree-sitter."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import ClassVar, NamedTuple

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from m2ts.syntax.limits import BeyondLimit, parse_within_limits

LONE_CR = re.compile(rb"\r(?!\n)")
UNDECODED = re.compile("[\\udc80-\\udcff\\ufffd]")
WIDE_SPACE = re.compile(r"[^\S\x00-\x7f]")

Respelling = tuple[bytes, bytes | Callable[[re.Match[bytes]], bytes]]


class Cut(NamedTuple):
    """A comment or docstring, to be left out of the code."""

    start: int
    end: int
    stand_in: bytes = b""  # what must replace it for the code to stay valid


@dataclass(frozen=True, slots=True)
class Parse:
    root: Node
    source: bytes  # what the nodes' offsets refer to
    shift: int  # how many bytes of wrapping precede the caller's text
    seen: bytes  # the source as it was respelt for the parser
    refusal: str | None = None  # why it was not parsed; the root is then a bare error
    plainest: Node | None = None  # for broken code: a root in which only the true errors remain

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
    # The same for rarer forms, tried in turn only while errors remain, as they cost the tree more.
    last_resorts: ClassVar[tuple[Callable[[bytes], bytes], ...]]
    # Node types whose text is their value, and those whose value is their keywords or operators.
    literals: ClassVar[frozenset[str]]
    operators: ClassVar[frozenset[str]]

    @abstractmethod
    def doc(self, function: Node, parse: Parse, cuts: list[Cut]) -> str | None:
        """The function's documentation, markup and all. `cuts` are those of the whole text."""

    def encoding(self, source: bytes) -> str:
        """The encoding that a file is to be read in."""
        return "utf-8"

    def unescape(self, text: str) -> str:
        return text

    def whole(self, function: Node) -> Node:
        """The function with its decorators."""
        return function

    def cuts(self, hidden: list[Node], parse: Parse) -> list[Cut]:
        return [Cut(node.start_byte, node.end_byte) for node in hidden]

    def made_safe(self, source: bytes) -> bytes:
        """The source, less what would stall the parser. Raises `BeyondLimit` if that fails."""
        return source

    @cached_property
    def _parser(self) -> Parser:
        return Parser(Language(self.tree_sitter))

    @cached_property
    def _query(self) -> Query:
        return Query(Language(self.tree_sitter), self.patterns)

    def parse(self, source: bytes, *, wrapped: bool) -> Parse:
        before, after = self.wrapper if wrapped else (b"", b"")
        whole, shift = before + source + after, len(before)

        def attempt(spelling: bytes) -> Parse:
            seen = before + self.made_safe(spelling) + after
            return Parse(parse_within_limits(self._parser, seen), whole, shift, seen)

        try:
            return self._best(LONE_CR.sub(b"\n", source) if b"\r" in source else source, attempt)
        except BeyondLimit as limit:
            return Parse(self._parser.parse(b")").root_node, whole, shift, whole, str(limit))

    def _best(self, source: bytes, attempt: Callable[[bytes], Parse]) -> Parse:
        """The text as it is, respelt, or in a last resort that leaves no error."""
        parse = attempt(source)
        if parse.root.has_error and (plain := self._respell(source)) != source:
            parse = attempt(plain)
        plainest = parse
        for last_resort in self.last_resorts:
            if plainest.root.has_error and (plainer := last_resort(source)) != source:
                source, plainest = plainer, attempt(self._respell(plainer))
        return replace(parse, plainest=plainest.root) if plainest.root.has_error else plainest

    def _respell(self, source: bytes) -> bytes:
        for pattern, replacement in self.respellings:
            source = re.sub(pattern, replacement, source)
        text = source.decode(errors="surrogateescape")
        # Names in another encoding than UTF-8, and spaces pasted from a web page.
        for odd, plain in ((UNDECODED, "_"), (WIDE_SPACE, " ")):
            text = odd.sub(partial(_same_size, plain), text)
        return text.encode()

    def capture(self, parse: Parse) -> tuple[list[Node], list[Cut]]:
        """The functions and what to cut from them, each in source order."""
        found = QueryCursor(self._query).captures(parse.root)
        functions = sorted(found.get("function", ()), key=lambda node: node.start_byte)
        return functions, sorted(self.cuts(found.get("hidden", []), parse))


def _same_size(plain: str, odd: re.Match[str]) -> str:
    return plain * len(odd[0].encode(errors="surrogateescape"))
