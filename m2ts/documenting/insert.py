"""Adding doc comments to a file's bytes, and checking that nothing else changed."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from m2ts.documenting.comments import docstring, javadoc
from m2ts.errors import M2TSError
from m2ts.syntax.functions import NEWLINE, Function, SourceText, find_functions
from m2ts.syntax.languages import GRAMMARS
from m2ts.syntax.subtokens import CODE_TOKEN

BOM = b"\xef\xbb\xbf"
OTHER_ENCODING = re.compile(rb"\A(?:.*\n)?[ \t\f]*#.*coding[:=][ \t]*+(?!(?i:utf-?8))")


class Edit(NamedTuple):
    start: int
    end: int
    text: bytes


def with_docs(source: bytes, language: str, summaries: Mapping[int, str]) -> bytes:
    """`summaries` are keyed by each function's place among those that `find_functions` gives."""
    grammar, text = GRAMMARS[language], SourceText(source)
    functions = find_functions(source, grammar)
    wanted = {
        n: s for n, s in summaries.items() if functions[n].doc is None and not functions[n].error
    }
    place = _place_javadoc if language == "java" else _place_docstring
    ascii_only = not _is_utf8_text(source)
    pieces, done = [], 0
    edits = sorted(place(functions[n], summary, text, ascii_only) for n, summary in wanted.items())
    for start, end, new in edits:
        pieces += [source[done:start], new]
        done = end
    result = b"".join([*pieces, source[done:]])
    if wanted:
        _check(functions, find_functions(result, grammar), set(wanted))
    return result


def _is_utf8_text(source: bytes) -> bool:
    """Whether the file shows that it may hold more than ASCII, and in UTF-8."""
    is_valid = source.decode(errors="replace").encode() == source
    return is_valid and not source.isascii() and not OTHER_ENCODING.match(source)


def _surroundings(offset: int, text: SourceText) -> tuple[int, bytes, bytes]:
    """Where the line of an offset starts, its indentation and its line end."""
    line = text.line(offset)
    start, row = text.line_starts[line - 1], text.row(line)
    if line == 1 and row.startswith(BOM):
        start, row = len(BOM), row[len(BOM) :]
    newline = NEWLINE.search(row) or NEWLINE.search(text.source)
    return start, row[: len(row) - len(row.lstrip(b" \t\f"))], newline[0] if newline else b"\n"


def _lines(comment: Sequence[str], indent: bytes, newline: bytes) -> bytes:
    return b"".join(indent + line.encode() + newline for line in comment)


def _place_javadoc(function: Function, summary: str, text: SourceText, ascii_only: bool) -> Edit:
    start, indent, newline = _surroundings(function.start, text)
    comment = javadoc(summary, len(indent.expandtabs(4)), ascii_only)
    if start + len(indent) == function.start:
        return Edit(start, start, _lines(comment, indent, newline))
    return Edit(function.start, function.start, _lines(comment, b"", newline).rstrip() + b" ")


def _place_docstring(function: Function, summary: str, text: SourceText, ascii_only: bool) -> Edit:
    assert function.body is not None
    _, outer, newline = _surroundings(function.start, text)
    gap = text.source[function.header_end : function.body]
    if header_break := re.match(rb"(?:[ \t\f]|\\(?:\r\n?|\n))*+(?:#[^\r\n]*+)?(?:\r\n?|\n)", gap):
        indent = _surroundings(function.body, text)[1]
        start = end = function.header_end + header_break.end()
        before = after = b""
    else:  # the body follows the colon, and moves to a line of its own
        indent = outer + (b"\t" if b"\t" in outer or b"\n\t" in text.source else b"    ")
        start, end, before, after = function.header_end, function.body, newline, indent
    comment = docstring(summary, len(indent.expandtabs(4)), ascii_only)
    return Edit(start, end, before + _lines(comment, indent, newline) + after)


def _check(before: list[Function], after: list[Function], documented: set[int]) -> None:
    def program(function: Function) -> tuple[str | None, list[str]]:
        return function.name, [t for t in CODE_TOKEN.findall(function.code or "") if t != "\\"]

    is_sound = len(before) == len(after) and all(
        program(old) == program(new)
        and (new.doc is not None if n in documented else old.doc == new.doc)
        for n, (old, new) in enumerate(zip(before, after, strict=True))
    )
    if not is_sound:
        raise M2TSError("it would not parse the same with the documentation added")
