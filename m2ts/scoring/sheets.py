"""Summaries saved as lines or delimited cells which, unlike a corpus, may have no header."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TypeVar

from m2ts.corpus.columns import Names, roles_in
from m2ts.corpus.delimited import (
    SEPARATORS,
    TITLE_ROWS,
    BadQuoting,
    cell_rows,
    find_header,
    named_rows,
)
from m2ts.corpus.files import File
from m2ts.corpus.lines import BadRow, open_text
from m2ts.corpus.records import DELIMITED_SUFFIXES, Record
from m2ts.errors import M2TSError

MAX_CHARACTERS, MAX_ROWS = 200_000_000, 1_100_000  # a spreadsheet has up to 1,048,576 rows
SURELY_QUOTED = re.compile(r'(^|\t)"[^\t]*""[^\t]*"\s*(\t|$)')

T = TypeVar("T")
Row = tuple[int, list[str]]


def read_sheet(file: File, names: Names) -> list[Record]:
    """Where there is no header, the records' columns are `text`, or `id` and `text`."""
    lines = _lines(file)
    separator = _separator(file, lines, names)
    if separator is None:
        return [(number, {"text": line}) for number, line in enumerate(lines, 1)]
    rows = _rows(lines, separator, file.path)
    header = _header(_filled(rows), names, file.path)
    if header is None:
        return _unnamed(rows, file.path)
    line, headings = header
    below = [(number, cells) for number, cells in rows if number > line]
    if len(headings) == 1 and all(len(cells) <= 1 for _, cells in below):
        return _unnamed(below, file.path)  # where an empty row is an empty summary
    if twice := [name for name in roles_in(headings, names).values() if headings.count(name) > 1]:
        raise M2TSError(f"{file.path} has more than one column named {twice[0]}")
    return list(named_rows(below, headings))


def _lines(file: File) -> list[str]:
    """A carriage return ends a line only in a file where most lines end so."""
    with open_text(file) as stream:
        text = stream.read(MAX_CHARACTERS + 1)
    returns, feeds = text.count("\r"), text.count("\n")
    check_size(file.path, len(text), max(returns, feeds))
    text = re.sub(r"(?<!\r)\r+\n", "\n", text) if returns else text
    text = text.replace("\r", "\n" if text.count("\r") > feeds else " ")
    return [f"{line}\n" for line in text.removesuffix("\n").split("\n")]


def check_size(path: str, characters: int, rows: int) -> None:
    """Unlike a corpus, summaries are all held in memory."""
    if characters > MAX_CHARACTERS or rows > MAX_ROWS:
        raise M2TSError(f"{path} has over {MAX_CHARACTERS:,} characters or {MAX_ROWS:,} rows")


def sound(rows: Iterable[tuple[int, T | BadRow]], path: str) -> Iterator[tuple[int, T]]:
    """No row may be passed over, as the scores would then be of other rows."""
    for number, row in rows:
        if isinstance(row, BadRow):
            raise M2TSError(f"{path}: line {number} {row}")
        yield number, row


def _separator(file: File, lines: list[str], names: Names) -> str | None:
    """None for plain lines, whose commas and quotes are text."""
    filled = [line for line in lines if line.strip()]
    if not filled:
        return None
    is_table = file.plain_name.endswith(DELIMITED_SUFFIXES)
    header = find_header(filled[:TITLE_ROWS], names)
    if len(roles_in(header.names, names)) > 1:
        return header.separator
    # A lone word may be an id, whose tab an editor trimmed along with its empty summary.
    if most("\t" in line.lstrip() for line in filled if len(line.split()) > 1):
        return "\t"
    for separator in SEPARATORS:
        # Elsewhere than in a table, only a digit tells an id from a word before a comma.
        keys = [line.partition(separator)[0] if separator in line else " " for line in filled]
        if most(" " not in key and (is_table or _has_digit(key)) for key in keys):
            return separator
    if not is_table:
        return None
    return "," if file.plain_name.endswith(".csv") else "\t"


def _rows(lines: list[str], separator: str, path: str) -> list[Row]:
    try:
        rows = list(sound(cell_rows(lines, separator, path), path))
    except BadQuoting:
        # Scripts write a tab between cells and quote nothing, though a summary may start with one.
        if separator != "\t" or any(map(SURELY_QUOTED.search, lines)):
            raise
        rows = list(sound(cell_rows(lines, separator, path, quoted=False), path))
    return [(number, [cell.strip() for cell in cells]) for number, cells in rows]


def _header(filled: list[Row], names: Names, path: str) -> Row | None:
    """Only titles may lie above it, so that a row which resembles one costs no others."""
    wide = [row for row in filled[:TITLE_ROWS] if sum(map(bool, row[1])) > 1]
    for row in wide[1:]:
        if len(roles_in(row[1], names)) > 1 and row[1] != wide[0][1]:
            raise M2TSError(
                f"{path}: line {row[0]} looks like the header, but line {wide[0][0]} above it "
                "looks like a row; remove or reword one"
            )
    roles = roles_in(wide[0][1], names) if wide else {}
    if len(roles) > 1:
        return wide[0]
    for row in filled[:1]:
        if row not in wide and "text" in roles_in(row[1], names):
            return row  # of the only column
    if not wide:
        return None
    (_, cells), *others = wide
    if _has_digit(cells[0]) or ("text" not in roles and " " in "".join(cells)):
        return None
    # Names that are not known still stand out above ids with digits in them.
    stands_out = bool(others) and all(_has_digit(below[0]) for _, below in others)
    return wide[0] if roles or stands_out else None


def _unnamed(rows: list[Row], path: str) -> list[Record]:
    used = Counter(place for _, cells in rows for place, cell in enumerate(cells) if cell)
    if len(used) <= 1:
        return [(number, {"text": "".join(cells)}) for number, cells in rows]
    places, filled = sorted(used), _filled(rows)
    worded = [p for p in places if any(" " in _cell(cells, p) for _, cells in filled)]
    text = worded[0] if len(worded) == 1 else places[1]
    key = next(place for place in places if place != text)
    # A further column, such as a confidence, is full. Stray cells are a summary cut in two.
    further = [place for place in places if place not in (key, text)]
    if further and (len(worded) != 1 or any(used[place] < used[text] for place in further)):
        line = next(number for number, cells in filled if _cell(cells, further[0]))
        raise M2TSError(
            f"{path}: line {line} has more cells than an id and a summary; "
            "quote the summary, or name the columns in a header"
        )
    return [(n, {"id": _cell(cells, key), "text": _cell(cells, text)}) for n, cells in filled]


def _filled(rows: list[Row]) -> list[Row]:
    return [(number, cells) for number, cells in rows if any(cells)]


def _cell(cells: list[str], place: int) -> str:
    return cells[place] if place < len(cells) else ""


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def most(verdicts: Iterable[object]) -> bool:
    counts = Counter(map(bool, verdicts))
    return counts[True] > counts[False]
