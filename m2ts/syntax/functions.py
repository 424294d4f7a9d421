"""Finding the functions in a file or snippet, and stripping what would leak their summaries."""

import re
from bisect import bisect_left
from dataclasses import dataclass, replace

from tree_sitter import Node

from m2ts.syntax.encoding import Transcoded
from m2ts.syntax.grammar import Cut, Grammar, Parse
from m2ts.syntax.source_text import NEWLINE, SourceText

CUT = b"\0"  # marks where a comment was, until the space around it is tidied
CONTINUED_INTO_CUT = re.compile(rb"\\\n[ \t]*+\0")  # a backslash before a comment's line
CUT_LINE = re.compile(rb"\n[ \t]*+\0[ \t\0]*+(?=\n|\Z)")
CUT_END = re.compile(rb"(?<![ \t\0])[ \t]*+\0[ \t\0]*+(?=\n|\Z)")
MEMBER_LISTS = {"block", "class_body", "interface_body", "enum_body", "enum_body_declarations"}
CLASSES = {"class_definition", *(f"{k}_declaration" for k in "class interface enum record".split())}
# A function's code holds those within it, so each level costs a copy. Python itself stops at 100.
MAX_NESTING = 100
MAX_BROKEN_NESTING = 8  # each of these levels costs several parses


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
    owner: str | None = None  # the name of the class that it is a member of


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
    if parse.root.has_error and not parse.refusal and any(grammar.wrapper):
        members = grammar.parse(source, wrapped=True)
        parse = parse if members.root.has_error else members
    found = _functions_in(parse, grammar, text)
    if parse.root.has_error:
        found |= _recover(found, grammar, text)
        if not found:
            return [Function(error=_error(parse, parse.root, text))]
    return [found[offset] for offset in sorted(found) if found[offset].body is not None]


def only_function(code: str, grammar: Grammar) -> Function:
    """The one function that a corpus row holds, with a body or without."""
    source = code.removeprefix("\ufeff").encode(errors="replace").replace(b"\0", b" ")
    text, parse = SourceText(source), grammar.parse(source, wrapped=True)
    functions = list(_functions_in(parse, grammar, text).values())
    if parse.root.has_error:
        name = functions[0].name if functions else None
        return Function(name, error=_error(parse, parse.root, text))
    if not functions:
        return Function(error="not a function")
    if functions[-1].start >= functions[0].end:
        return Function(functions[0].name, error="more than one function")
    return functions[0]


def _functions_in(
    parse: Parse, grammar: Grammar, text: SourceText, origin: int = 0
) -> dict[int, Function]:
    """A tree's functions, by the offset of their name. `origin` is where its source began."""
    nodes, cuts = grammar.capture(parse)
    shift = origin - parse.shift
    found = {}
    enclosing: list[int] = []  # where the functions around this one end
    for node in nodes:
        whole = grammar.whole(node)
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None:
            continue
        start, end = whole.start_byte, whole.end_byte
        enclosing = [*(outer for outer in enclosing if outer > start), end]
        code = error = None
        if len(enclosing) > MAX_NESTING:
            error = f"too deep: it lies within {MAX_NESTING} other functions"
            enclosing.pop()
        elif whole.has_error:
            error = _error(parse, whole, text, origin)
        elif body and body.child_count == 0:
            error = (
                f"syntax error: no indented body after line {text.line(body.start_byte + shift)}"
            )
        else:
            inside = cuts[bisect_left(cuts, (start,)) : bisect_left(cuts, (end,))]
            bare = _without(inside, parse.source, start, end)
            code = grammar.unescape(_dedent(bare, text.indent(start + shift)))
        header = next(c for c in reversed(node.children) if c != body and not c.is_extra)
        found[name.start_byte + shift] = Function(
            grammar.unescape(parse.text(name)),
            text.line(name.start_byte + shift),
            code,
            grammar.doc(node, parse, cuts),
            error,
            start + shift,
            header.end_byte + shift,
            body.start_byte + shift if body else None,
            end + shift,
            _owner(whole, parse),
        )
    return found


def _owner(function: Node, parse: Parse) -> str | None:
    around = function.parent
    while around and around.type in MEMBER_LISTS:
        around = around.parent
    name = around.child_by_field_name("name") if around and around.type in CLASSES else None
    return parse.text(name) if name and name.start_byte >= parse.shift else None


def _without(cuts: list[Cut], source: bytes, start: int, end: int) -> bytes:
    pieces = []
    for cut in cuts:
        if cut.start >= start:  # a comment may lie inside a docstring's parentheses
            pieces += [source[start : cut.start], cut.stand_in or CUT]
            start = cut.end
    code = b"".join([*pieces, source[start:end]])
    if b"\r" in code:
        code = NEWLINE.sub(b"\n", code)
    if CUT in code:
        code = CUT_LINE.sub(b"", CONTINUED_INTO_CUT.sub(CUT, code))
    if CUT in code:
        code = CUT_END.sub(b"", code).replace(CUT, b" ")
    return code


def _dedent(code: bytes, indent: int) -> str:
    flush = re.sub(rb"\n[ \t]{1,%d}" % indent, b"\n", code) if indent else code
    return flush.decode(errors="replace")


def _error(parse: Parse, node: Node, text: SourceText, origin: int = 0) -> str:
    if parse.refusal:
        return parse.refusal
    if text.has_lost_punctuation:
        return "lost punctuation: code with no parentheses cannot be parsed"
    twin = parse.plainest and parse.plainest.descendant_for_byte_range(*node.byte_range)
    if twin and twin.has_error:
        node = twin
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return f"syntax error: line {text.line(node.start_byte + origin - parse.shift)}"


def _recover(found: dict[int, Function], grammar: Grammar, text: SourceText) -> dict[int, Function]:
    """Parse alone each function that an error elsewhere may have swallowed or spoilt."""
    recovered: dict[int, Function] = {}
    sound = {offset for offset, function in found.items() if not function.error}
    settled_until = previous_header_end = 0
    broken: list[int] = []  # where the broken functions around this one end
    for header in grammar.header.finditer(text.source):
        name = header.start("name")
        earliest, previous_header_end = previous_header_end, header.end()
        if name in sound:
            settled_until = max(settled_until, found[name].end)
        broken = [end for end in broken if end > name]
        if name < settled_until or len(broken) == MAX_BROKEN_NESTING:
            continue
        start, end = text.extent(header, earliest)
        parse = grammar.parse(text.source[start:end], wrapped=True)
        inner = _functions_in(parse, grammar, text, start)
        if name not in inner or (parse.root.has_error and not inner[name].error):
            error = _error(parse, parse.root, text, start)
            inner[name] = Function(
                header["name"].decode(errors="replace"), text.line(name), error=error
            )
        if parse.refusal:
            settled_until = end
        elif inner[name].error:
            broken.append(end)
        else:
            settled_until = inner[name].end
        recovered |= {offset: function for offset, function in inner.items() if offset not in sound}
    return recovered
