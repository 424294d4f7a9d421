"""Which of the comments around a Java method is its documentation."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from tree_sitter import Node

from m2ts.syntax.banners import is_banner
from m2ts.syntax.grammar import Cut, Parse
from m2ts.syntax.source_text import NEWLINE

MARKDOWN_TEXT = re.compile(r"^///(?!/)", re.MULTILINE)
SPACE = re.compile(rb"(?:\s|\xc2\xa0)*+")
SHEBANG = re.compile(rb"///\s?(?:usr/|bin/)")  # how JBang makes a file a script


def doc_comment(method: Node, parse: Parse, comments: list[Cut]) -> str | None:
    """The nearest one, as javac takes it, unless that is plainly about something else."""
    first_inside = bisect_left(comments, (method.start_byte,))
    above = _touching(comments, first_inside, method.start_byte, parse.source)
    doc = next(_doc_comments(above, method.start_byte, parse.source), None)
    if doc is None and first_inside < len(comments):
        # People also put Javadoc below the annotations.
        parts = (part for part in method.children if part.type != "modifiers" and not part.is_extra)
        end = next(parts, method).start_byte
        inside = comments[first_inside : bisect_left(comments, (end,))]
        doc = next(_doc_comments(inside[::-1], end, parse.source), None)
    return doc


def _touching(comments: list[Cut], count: int, offset: int, source: bytes) -> list[Cut]:
    """Those of the first `count` that no code parts from `offset`, nearest first."""
    found = []
    for index in reversed(range(count)):
        comment = comments[index]
        if not SPACE.fullmatch(source, comment.end, offset):
            break
        found.append(comment)
        offset = comment.start
    return found


def _doc_comments(nearest_first: list[Cut], method: int, source: bytes) -> Iterator[str]:
    for lines in _grouped(nearest_first, source):
        text = "\n".join(
            source[line.start : line.end].decode(errors="replace") for line in reversed(lines)
        )
        is_javadoc = text.startswith("/**") and text != "/**/"
        is_markdown = text.startswith("///") and MARKDOWN_TEXT.search(text)
        if not (is_javadoc or is_markdown):
            continue
        # One that touches the method may be its author's terse documentation, and is kept.
        if not (_line_ends(source, lines[0].end, method) > 1 and is_banner(text)):
            yield text


def _grouped(nearest_first: list[Cut], source: bytes) -> Iterator[list[Cut]]:
    """Adjacent `///` lines make one comment. A shebang, or a remark after a statement, is none."""
    lines: list[Cut] = []
    for comment in nearest_first:
        is_slashes = source.startswith(b"///", comment.start)
        if lines and not (is_slashes and _line_ends(source, comment.end, lines[-1].start) == 1):
            yield lines
            lines = []
        if not is_slashes:
            yield [comment]
        elif not SHEBANG.match(source, comment.start) and not _ends_statement(source, comment):
            lines.append(comment)
    if lines:
        yield lines


def _ends_statement(source: bytes, comment: Cut) -> bool:
    return source[max(0, comment.start - 100) : comment.start].rstrip(b" \t").endswith(b";")


def _line_ends(source: bytes, start: int, end: int) -> int:
    return len(NEWLINE.findall(source, start, end))
