"""Adding doc comments to a file's bytes, and checking that nothing else changed."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from m2ts.documenting.comments import docstring, javadoc
from m2ts.documenting.width import DEFAULT_WIDTH
from m2ts.errors import M2TSError
from m2ts.syntax.functions import Function, find_functions
from m2ts.syntax.grammar import Grammar
from m2ts.syntax.languages import GRAMMARS
from m2ts.syntax.source_text import NEWLINE, SourceText
from m2ts.syntax.subtokens import CODE_TOKEN

BOM = b"\xef\xbb\xbf"
HEADER_BREAK = re.compile(rb"(?:[ \t\f]|\\(?:\r\n?|\n))*+(?:#[^\r\n]*+)?(?:\r\n?|\n)")
# Up to the last comment that speaks of the whole function only while it precedes the docstring.
HEADER_COMMENTS = re.compile(
    rb"(?s).*(?<![^\r\n])[ \t\f]*+#[ \t]*+(?:type:|pylint:[ \t]*+disable[ \t]*+=)"
    rb"[^\r\n]*+(?:\r\n?|\n)"
)
DEFINITION = re.compile(rb"@|(?:async\s+def|def|class)\b")
BLANK_LINE = re.compile(rb"[ \t\f]*+[\r\n]")


class Style(NamedTuple):
    width: int
    ascii_only: bool

    def room(self, indent: bytes) -> int:
        return self.width - len(indent.expandtabs(4))


class Edit(NamedTuple):
    start: int
    end: int
    text: bytes


def with_docs(
    source: bytes, language: str, summaries: Mapping[int, str], width: int = DEFAULT_WIDTH
) -> bytes:
    """`summaries` are keyed by each function's place among those that `find_functions` gives."""
    grammar, text = GRAMMARS[language], SourceText(source)
    functions = find_functions(source, grammar)
    wanted = {
        n: s for n, s in summaries.items() if functions[n].doc is None and not functions[n].error
    }
    place = _place_javadoc if language == "java" else _place_docstring
    style = Style(width, ascii_only=not _is_utf8_text(source, grammar))
    pieces, done = [], 0
    edits = sorted(place(functions[n], summary, text, style) for n, summary in wanted.items())
    for start, end, new in edits:
        pieces += [source[done:start], new]
        done = end
    result = b"".join([*pieces, source[done:]])
    if wanted:
        _check(functions, find_functions(result, grammar), set(wanted))
    return result


def _is_utf8_text(source: bytes, grammar: Grammar) -> bool:
    """Whether the file shows that it may hold more than ASCII, and in UTF-8."""
    is_valid = source.decode(errors="replace").encode() == source
    return is_valid and not source.isascii() and grammar.encoding(source) == "utf-8"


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


def _place_javadoc(function: Function, summary: str, text: SourceText, style: Style) -> Edit:
    start, indent, newline = _surroundings(function.start, text)
    comment = javadoc(summary, style.room(indent), style.ascii_only)
    if start + len(indent) == function.start:
        return Edit(start, start, _lines(comment, indent, newline))
    return Edit(function.start, function.start, _lines(comment, b"", newline).rstrip() + b" ")


def _place_docstring(function: Function, summary: str, text: SourceText, style: Style) -> Edit:
    assert function.body is not None
    _, outer, newline = _surroundings(function.start, text)
    if header_break := HEADER_BREAK.match(text.source, function.header_end, function.body):
        indent = _surroundings(function.body, text)[1]
        start = header_break.end()
        comments = HEADER_COMMENTS.match(text.source, start, function.body)
        # Formatters allow no blank line above the comments that precede a docstring.
        end, before = (comments.end(), comments[0].lstrip(b"\r\n")) if comments else (start, b"")
        # They want one between a docstring and a definition.
        is_tight = DEFINITION.match(text.source, function.body) and not BLANK_LINE.match(
            text.source, end
        )
        after = newline if is_tight else b""
    else:  # the body follows the colon, and moves to a line of its own
        indent = outer + (b"\t" if b"\t" in outer or b"\n\t" in text.source else b"    ")
        start, end, before, after = function.header_end, function.body, newline, indent
    comment = docstring(summary, style.room(indent), style.ascii_only)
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
