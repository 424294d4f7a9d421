"""The rows of CSV and its kin, as people and spreadsheets save them."""

import csv
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from m2ts.corpus.columns import Names, roles_in
from m2ts.corpus.lines import MAX_ROW, BadRow, Lines
from m2ts.errors import M2TSError

SEPARATORS = ",\t;|"
TITLE_ROWS = 30  # how far down a header may be
MAX_HEADER = 20_000  # characters

CellRow = tuple[int, list[str] | BadRow]


class BadQuoting(M2TSError):
    pass


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def find_header(top: list[str], names: Names) -> Header:
    """The first line and separator that give the most known columns, or else the most columns."""
    candidates = [
        Header(number, separator, next(_reader([line[:MAX_HEADER]], separator)))
        for number, line in enumerate(top, 1)
        if line.strip()
        for separator in SEPARATORS
    ]
    known = max(candidates, key=lambda header: len(roles_in(header.names, names)))
    if roles_in(known.names, names):
        return known
    return max(candidates[: len(SEPARATORS)], key=lambda header: len(header.names))


def cell_rows(
    lines: Iterable[str], separator: str, path: str, *, first: int = 1, quoted: bool = True
) -> Iterator[CellRow]:
    """Each row with its line's number. Bad quoting stops them, as no row's end is then sure."""
    source = Lines(lines, first=first, quoted=quoted)
    try:
        yield from source.rows(_reader(source, separator, strict=True, quoted=quoted))
    except csv.Error as error:
        raise BadQuoting(f"{path}: line {source.start} is badly quoted: {error}") from error


def named_rows(
    rows: Iterable[CellRow], header: list[str]
) -> Iterator[tuple[int, dict[str, str] | BadRow]]:
    """Cells by their headings, with empty rows and repeats of the header passed over."""
    for number, cells in rows:
        if isinstance(cells, BadRow):
            yield number, cells
        elif "".join(cells[len(header) :]).strip():
            fault = f"is badly quoted: it has {len(cells)} cells under {len(header)} headings"
            yield number, BadRow(fault)
        elif "".join(cells).strip() and cells != header:
            yield number, dict(zip(header, cells + [""] * len(header), strict=False))


def _reader(
    lines: Iterable[str], separator: str, *, strict: bool = False, quoted: bool = True
) -> Iterator[list[str]]:
    csv.field_size_limit(MAX_ROW)
    return csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=strict,
    )
