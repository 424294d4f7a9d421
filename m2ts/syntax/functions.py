"""Finding the functions in a file or snippet, and stripping what would leak their summaries."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tree_sitter import Node

from m2ts.syntax.encoding import Transcoded
from m2ts.syntax.grammar import MAX_DEPTH, Grammar, Parse, is_too_deep

NEWLINE = re.compile(rb"\r\n?|\n")
CUT = b"\0"  # marks where a comment was, until the space around it is tidied
CONTINUED_INTO_CUT = re.compile(rb"\\\n[ \t]*+\0")  # a backslash before a comment's line
CUT_LINE = re.compile(rb"\n[ \t]*+\0[ \t\0]*+(?=\n|\Z)")
CUT_END = re.compile(rb"(?<![ \t\0])[ \t]*+\0[ \t\0]*+(?=\n|\Z)")
PREAMBLE = (b"@", b"*", b"/**")
TOO_DEEP = f"too deep: its tree has more than {MAX_DEPTH} levels"


@dataclass(frozen=True, slots=True)
class Function:
    """Errors read `kind` or `kind: detail`. With no name, one stands for a whole text."""

    name: str | None = None
    line: int = 1  # of the name
    code: str | None = None  # without comments and docstrings
    doc: str | None = None
    error: str | None = None
    # Offsets into the file's own bytes, whatever its encoding:
    start: int = 0  # of its first decorator or annotation
    header_end: int = 0
    body: int | None = 0  # None for an abstract method
    end: int = 0


class SourceText:
    """A source text, with the line and column of any offset."""

    def __init__(self, source: bytes) -> None:
        self.source = source
        self.line_starts = [0, *(newline.end() for newline in NEWLINE.finditer(source))]

    def line(self, offset: int) -> int:
        return bisect_right(self.line_starts, max(offset, 0))

    def row(self, line: int) -> bytes:
        start, end, *_ = [*self.line_starts[line - 1 : line + 1], len(self.source)]
        return self.source[start:end]

    def indent(self, offset: int) -> int:
        start = self.line_starts[self.line(offset) - 1]
        return _indent_of(self.source[start : min(offset, start + 1000)])


def _indent_of(row: bytes) -> int:
    return len(row) - len(row.lstrip(b" \t"))


def find_functions(source: bytes, grammar: Grammar) -> list[Function]:
    """Every function with a body in a file, nested and broken ones included, in order."""
    encoding = grammar.encoding(source)
    if encoding == "utf-8":
        return _find_in_utf8(source, grammar)
    file = Transcoded(source, encoding)
    return [
        replace(
            function,
            start=file.original(function.start),
            header_end=file.original(function.header_end),
            body=function.body and file.original(function.body),
            end=file.original(function.end),
        )
        for function in _find_in_utf8(file.utf8, grammar)
    ]


def _find_in_utf8(source: bytes, grammar: Grammar) -> list[Function]:
    if b"\0" in source:
        return [Function(error="not text: it holds NUL bytes, as UTF-16 does; save it as UTF-8")]
    text, parse = SourceText(source), grammar.parse(source, wrapped=False)
    if parse.root.has_error and any(grammar.wrapper):
        members = grammar.parse(source, wrapped=True)
        parse = parse if members.root.has_error else members
    too_deep = is_too_deep(parse.root)
    found = {} if too_deep else _functions_in(parse, grammar, text)
    if too_deep or parse.root.has_error:
        found |= _recover(found, grammar, text)
        if not found:
            return [
                Function(error=TOO_DEEP if too_deep else _syntax_error(parse, parse.root, text))
            ]
    return [found[offset] for offset in sorted(found) if found[offset].body is not None]


def only_function(code: str, grammar: Grammar) -> Function:
    """The one function that a corpus row holds, with a body or without."""
    source = code.removeprefix("\ufeff").encode(errors="replace").replace(b"\0", b" ")
    text, parse = SourceText(source), grammar.parse(source, wrapped=True)
    if is_too_deep(parse.root):
        return Function(error=TOO_DEEP)
    functions = list(_functions_in(parse, grammar, text).values())
    if parse.root.has_error:
        name = functions[0].name if functions else None
        return Function(name, error=_syntax_error(parse, parse.root, text))
    if not functions:
        return Function(error="not a function")
    if functions[-1].start >= functions[0].end:
        return Function(functions[0].name, error="more than one function")
    return functions[0]


def _functions_in(
    parse: Parse, grammar: Grammar, text: SourceText, origin: int = 0
) -> dict[int, Function]:
    """A tree's functions, by the offset of their name. `origin` is where its source began."""
    nodes, hidden = grammar.capture(parse.root)
    hidden_starts = [node.start_byte for node in hidden]
    shift = origin - parse.shift
    found = {}
    for node in nodes:
        whole = grammar.whole(node)
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None:
            continue
        start, end = whole.start_byte, whole.end_byte
        code = error = None
        if whole.has_error:
            error = _syntax_error(parse, whole, text, origin)
        elif body and body.child_count == 0:
            error = (
                f"syntax error: no indented body after line {text.line(body.start_byte + shift)}"
            )
        else:
            inside = hidden[bisect_left(hidden_starts, start) : bisect_left(hidden_starts, end)]
            bare = _without(inside, parse.source, start, end, grammar)
            code = grammar.unescape(_dedent(bare, text.indent(start + shift)))
        header = next(c for c in reversed(node.children) if c != body and not c.is_extra)
        found[name.start_byte + shift] = Function(
            grammar.unescape(parse.text(name)),
            text.line(name.start_byte + shift),
            code,
            grammar.doc(node, parse),
            error,
            start + shift,
            header.end_byte + shift,
            body.start_byte + shift if body else None,
            end + shift,
        )
    return found


def _without(hidden: list[Node], source: bytes, start: int, end: int, grammar: Grammar) -> bytes:
    pieces = []
    for node in hidden:
        if node.start_byte >= start:  # a comment may lie inside a docstring's parentheses
            pieces += [source[start : node.start_byte], grammar.stand_in(node) or CUT]
            start = node.end_byte
    code = NEWLINE.sub(b"\n", b"".join([*pieces, source[start:end]]))
    if not hidden:
        return code
    code = CUT_LINE.sub(b"", CONTINUED_INTO_CUT.sub(CUT, code))
    return CUT_END.sub(b"", code).replace(CUT, b" ")


def _dedent(code: bytes, indent: int) -> str:
    flush = re.sub(rb"\n[ \t]{1,%d}" % indent, b"\n", code) if indent else code
    return flush.decode(errors="replace")


def _syntax_error(parse: Parse, node: Node, text: SourceText, origin: int = 0) -> str:
    if b"(" not in text.source and len(text.source.split()) > 2:
        return "lost punctuation: code with no parentheses cannot be parsed"
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return f"syntax error: line {text.line(node.start_byte + origin - parse.shift)}"


def _recover(found: dict[int, Function], grammar: Grammar, text: SourceText) -> dict[int, Function]:
    """Parse alone each function that an error elsewhere may have swallowed or spoilt."""
    recovered: dict[int, Function] = {}
    sound = {offset for offset, function in found.items() if not function.error}
    sound_until = 0
    for header in grammar.header.finditer(text.source):
        name = header.start("name")
        if name in sound:
            sound_until = max(sound_until, (recovered.get(name) or found[name]).end)
        if name < sound_until:
            continue
        start, end = _extent(header, text)
        parse = grammar.parse(text.source[start:end], wrapped=True)
        too_deep = is_too_deep(parse.root)
        inner = {} if too_deep else _functions_in(parse, grammar, text, start)
        if name not in inner or (parse.root.has_error and not inner[name].error):
            error = TOO_DEEP if too_deep else _syntax_error(parse, parse.root, text, start)
            inner[name] = Function(
                header["name"].decode(errors="replace"), text.line(name), error=error
            )
        elif not inner[name].error:
            sound_until = inner[name].end
        recovered |= {offset: function for offset, function in inner.items() if offset not in sound}
    return recovered


def _extent(header: re.Match[bytes], text: SourceText) -> tuple[int, int]:
    """Where a function begins and ends, judged by indentation alone."""
    first = text.line(header.start())
    while first > 1 and text.row(first - 1).lstrip().startswith(PREAMBLE):
        first -= 1
    start, indent = text.line_starts[first - 1], len(header["indent"])
    for line, row in _rows_after(text.line(header.end() - 1), text):
        if _indent_of(row) <= indent and not row.lstrip().startswith((b")", b"]", b"#", b"//")):
            closes = _indent_of(row) == indent and row.lstrip().startswith(b"}")
            return start, text.line_starts[line - 1] + (indent + 1 if closes else 0)
    return start, len(text.source)


def _rows_after(line: int, text: SourceText) -> Iterator[tuple[int, bytes]]:
    for later in range(line + 1, len(text.line_starts) + 1):
        if (row := text.row(later)).strip():
            yield later, row
