"""Lines and indentation, which hold even where a text cannot be parsed."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

NEWLINE = re.compile(rb"\r\n?|\n")
PREAMBLE = (b"@", b"*", b"/**", b"///")  # how the lines of decorators and doc comments begin


class SourceText:
    """A source text, with the line and column of any offset."""

    def __init__(self, source: bytes) -> None:
        self.source = source
        # The added byte stands for the last line, which may be empty.
        *rows, _ = (source + b".").splitlines(keepends=True)
        self.line_starts = [0, *accumulate(map(len, rows))]

    def line(self, offset: int) -> int:
        return bisect_right(self.line_starts, max(offset, 0))

    def row(self, line: int) -> bytes:
        start, end, *_ = [*self.line_starts[line - 1 : line + 1], len(self.source)]
        return self.source[start:end]

    def indent(self, offset: int) -> int:
        start = self.line_starts[self.line(offset) - 1]
        return _indent_of(self.source[start : min(offset, start + 1000)])

    @cached_property
    def has_lost_punctuation(self) -> bool:
        return b"(" not in self.source and len(self.source.split(maxsplit=2)) > 2

    def extent(self, header: re.Match[bytes], earliest: int) -> tuple[int, int]:
        """Where a function begins, after the offset `earliest`, and ends, judged by indentation."""
        first = self.line(header.start())
        while first > 1 and self.line_starts[first - 2] >= earliest:
            if not self.row(first - 1).lstrip().startswith(PREAMBLE):
                break
            first -= 1
        start, indent = self.line_starts[first - 1], len(header["indent"])
        for line, row in self._rows_after(self.line(header.end() - 1)):
            if _indent_of(row) <= indent and not row.lstrip().startswith((b")", b"]", b"#", b"//")):
                closes = _indent_of(row) == indent and row.lstrip().startswith(b"}")
                return start, self.line_starts[line - 1] + (indent + 1 if closes else 0)
        return start, len(self.source)

    def _rows_after(self, line: int) -> Iterator[tuple[int, bytes]]:
        for later in range(line + 1, len(self.line_starts) + 1):
            if (row := self.row(later)).strip():
                yield later, row


def _indent_of(row: bytes) -> int:
    return len(row) - len(row.lstrip(b" \t"))
