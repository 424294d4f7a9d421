"""A table's text, read a row at a time so that no row can fill the memory."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Self, TypeVar

from m2ts.corpus.files import File
from m2ts.errors import M2TSError

MAX_ROW = 5_000_000  # characters
# The search for the next row ends after either, as a small gzip can swell for minutes.
MAX_GAP, MAX_GAP_LINES = 1_100_000_000, 1_100_000
TOO_LONG = f"has over {MAX_ROW:,} characters"
BLANK = " \t\r\n,;|"

T = TypeVar("T")


class BadRow(Exception):
    """Why a row cannot be read, in words that follow `line 7`."""

    kind = "malformed row"


class TooLarge(BadRow):
    kind = "too large"


class Endless(TooLarge):
    def __init__(self) -> None:
        super().__init__("starts a row too large to pass over, so the rest of the file is not read")


@contextmanager
def open_text(file: File) -> Iterator[IO[str]]:
    try:
        with file.open() as stream:
            yield io.TextIOWrapper(stream, "utf-8-sig", newline="")
    except UnicodeDecodeError as error:
        raise M2TSError(f"{file.path} is not UTF-8 text; save it as UTF-8") from error


def short_lines(text: IO[str]) -> Iterator[str]:
    """The lines, with any that is too long for a row cut into several."""
    return iter(partial(text.readline, MAX_ROW + 1), "")


class Lines:
    """Feeds lines to a parser, and skips any row that is too large.

    With `quoted`, a row does not end between double quotes.
    """

    def __init__(self, lines: Iterable[str], *, first: int = 1, quoted: bool = False) -> None:
        self._lines, self._number, self._quoted = iter(lines), first, quoted
        self._start_row()
        self._gap = self._gap_lines = 0  # since the last row that was not blank

    def rows(self, parser: Iterator[T]) -> Iterator[tuple[int, T | TooLarge]]:
        """What `parser` makes of these lines, with the number of each row's first."""
        while True:
            self._start_row()
            try:
                yield self.start, next(parser)
            except StopIteration:
                return
            except TooLarge as fault:
                yield self.start, fault
                if isinstance(fault, Endless):
                    return
            if not self._is_blank:
                self._gap = self._gap_lines = 0

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        line = self._take()
        if not line:
            raise StopIteration
        if self._size <= MAX_ROW:
            return line
        while line and (self._quotes % 2 or line[-1] not in "\r\n"):
            line = self._take()
        raise TooLarge(TOO_LONG)

    def _start_row(self) -> None:
        self.start, self._size, self._quotes, self._is_blank = self._number, 0, 0, True

    def _take(self) -> str:
        line = next(self._lines, "")
        self._number += line.endswith(("\r", "\n"))
        self._size += len(line)
        self._quotes += line.count('"') if self._quoted and '"' in line else 0
        self._is_blank = self._is_blank and self._size <= MAX_ROW and not line.lstrip(BLANK)
        self._gap += len(line)
        self._gap_lines += 1
        if self._gap > MAX_GAP or self._gap_lines > MAX_GAP_LINES:
            raise Endless
        return line
