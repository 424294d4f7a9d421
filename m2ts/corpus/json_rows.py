"""The objects in JSON Lines, or in one JSON array."""

import json
import re
from collections.abc import Iterator
from itertools import chain, count
from typing import IO, Any

from m2ts.corpus.lines import MAX_ROW, TOO_LONG, BadRow, Endless, Lines, TooLarge, short_lines
from m2ts.errors import M2TSError

DECODER = json.JSONDecoder(parse_int=str)  # cells are text, and int() refuses a long number
SPACE = re.compile(r"\s*")
AFTER_ITEM = re.compile(r"\s*(,\s*\]|,|\])\s*")

JsonRow = tuple[int, dict[str, Any] | BadRow]


def json_rows(text: IO[str], path: str) -> Iterator[JsonRow]:
    lines = short_lines(text)
    top = [next(lines, "")]
    while top[-1].isspace() and len(top) < 10:
        top.append(next(lines, ""))
    if top[-1].lstrip().startswith("["):
        return _array("".join(top), text, path)
    return _lines(Lines(chain(top, lines)), path)


def _object(value: Any) -> dict[str, Any] | BadRow:
    return value if isinstance(value, dict) else BadRow("is not a JSON object")


def _lines(lines: Lines, path: str) -> Iterator[JsonRow]:
    for number, line in lines.rows(lines):
        if isinstance(line, BadRow):
            yield number, line
        elif not line.isspace():
            try:
                yield number, _object(DECODER.decode(line))
            except RecursionError:
                yield number, TooLarge("is nested too deeply")
            except json.JSONDecodeError as error:
                if not line.endswith(("\r", "\n")):  # the file was cut short, so rows are lost
                    raise M2TSError(f"{path}: line {number} is not JSON: {error.msg}") from error
                yield number, BadRow(f"is not JSON: {error.msg}")


class _Window:
    """The next stretch of a text: a whole row's worth, unless the text ends sooner."""

    def __init__(self, start: str, rest: IO[str]) -> None:
        self.text, self.place, self._rest, self._lines_before = start, 0, rest, 0
        self.is_last = False

    def move_to(self, place: int) -> None:
        self.place = place
        if not self.is_last and len(self.text) - place <= MAX_ROW:
            more = self._rest.read(MAX_ROW + 1)
            self._lines_before += self.text.count("\n", 0, place)
            self.text, self.place = self.text[place:] + more, 0
            self.is_last = len(more) <= MAX_ROW

    def take(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.place)
        self.move_to(match.end() if match else self.place)
        return match[0].strip() if match else ""

    def ran_out(self, error: json.JSONDecodeError) -> bool:
        """Whether an error is only that the item, or the space around it, outruns the window."""
        return not self.is_last and (
            error.msg.startswith("Unterminated")
            or error.pos - self.place > MAX_ROW
            or self.text[error.pos].isspace()
        )

    def line_at(self, place: int) -> int:
        return self._lines_before + self.text.count("\n", 0, place) + 1


def _array(start: str, rest: IO[str], path: str) -> Iterator[JsonRow]:
    """Items are numbered in order, as they may all share a line."""
    window = _Window(start, rest)
    window.move_to(start.index("[") + 1)
    for number in count(1):
        window.take(SPACE)
        try:
            if number == 1 and window.text.startswith("]", window.place):
                return
            value, end = DECODER.raw_decode(window.text, window.place)
            yield number, TooLarge(TOO_LONG) if end - window.place > MAX_ROW else _object(value)
            window.move_to(end)
            mark = window.take(AFTER_ITEM)
            if mark.endswith("]") and window.place == len(window.text):
                return
            if mark != ",":
                raise json.JSONDecodeError("Expecting ',' or the end", window.text, window.place)
        except RecursionError:
            yield number, Endless()
            return
        except json.JSONDecodeError as error:
            if window.ran_out(error):
                yield number, Endless()
                return
            line = window.line_at(error.pos)
            raise M2TSError(f"{path}: line {line} is not JSON: {error.msg}") from error
