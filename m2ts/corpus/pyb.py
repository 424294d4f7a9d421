"""Barone and Sennrich's code-docstring-corpus (PYB)."""

import re
from collections.abc import Iterator, Mapping

from m2ts.corpus.aligned import aligned_lines, partner, split_of
from m2ts.corpus.files import File
from m2ts.corpus.rows import Pair

MARK = re.compile(
    r"DCQT(?P<line_mark>DCQT|DCNL)|DCQS(?P<space_mark>DCQS|DCSP|DCTB)"
    r"| ?DCNL ?(?P<indent>(?: *DCSP ?)*)| ?DC(?P<space>SP|TB) ?"
)
METADATA = re.compile(r"github/(?P<path>(?P<project>[^/]+/[^/]+)/.*) (?P<line>\d+)")
# The corpus dropped blank lines, so a short line before a capital is where a paragraph ended.
LOST_PARAGRAPH = re.compile(r"\A(.{1,60})\n(?=[A-Z][a-z]*\b)")


def unescape(text: str) -> str:
    return MARK.sub(_meaning, text)


def _meaning(mark: re.Match[str]) -> str:
    if mark["indent"] is not None:
        return "\n" + "    " * mark["indent"].count("DCSP")
    return mark["line_mark"] or mark["space_mark"] or {"SP": " ", "TB": "\t"}[mark["space"]]


def _docstring(description: str) -> str:
    literal = description.strip().removeprefix("'").removesuffix("'").replace("\\'", "'")
    return LOST_PARAGRAPH.sub(r"\1\n\n", unescape(literal))


def read_pyb(code: File, files: Mapping[str, File]) -> Iterator[Pair]:
    columns = [code, partner(code, "declbodies", "descriptions", files)]
    if metadata := files.get(code.plain_name.replace("declbodies", "metadata")):
        columns.append(metadata)
    split = split_of(code)
    for number, (body, description, *origin) in aligned_lines(columns):
        place = METADATA.fullmatch(origin[0].strip()) if origin else None
        yield Pair(
            f"{split}:{number}",
            place["path"] if place else code.path,
            int(place["line"]) if place else number,
            unescape(body),
            doc=_docstring(description),
            language="python",
            split=split,
            project=place["project"] if place else None,
            file=place["path"] if place else None,
        )
