"""Telling what a folder or archive holds: a known corpus, tables or source code."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from m2ts.corpus.aligned import read_m2ts_authors, read_neuralcodesum, read_tl_codesum
from m2ts.corpus.files import File
from m2ts.corpus.funcom import read_funcom, refuse_tokenized
from m2ts.corpus.pyb import read_pyb
from m2ts.corpus.rows import Pair
from m2ts.corpus.tables import TABLE_SUFFIXES
from m2ts.corpus.walk import names_split
from m2ts.errors import M2TSError
from m2ts.syntax.languages import language_of_file


@dataclass(frozen=True)
class Layout:
    code: str  # a pattern for the names of its code files, by which it is known
    others: str  # and one for the files that are read with those
    read: Callable[[File, Mapping[str, File]], Iterator[Pair]]

    def pairs(self, files: list[File]) -> Iterator[Pair]:
        by_name = {file.plain_name: file for file in files}
        for file in _named(self.code, files):
            yield from self.read(file, by_name)


SPLIT = "(train|valid|test)"
LAYOUTS = {
    "tl-codesum": Layout(r"\w+\.token\.code", r"\w+\.token\.nl", read_tl_codesum),
    "m2ts-authors": Layout(rf"{SPLIT}\.code", rf"{SPLIT}\.nl", read_m2ts_authors),
    "neuralcodesum": Layout(r"code\.original", r"javadoc\.original", read_neuralcodesum),
    "pyb": Layout(
        rf"data_ps\.declbodies\.{SPLIT}", rf"data_ps\.(descriptions|metadata)\.{SPLIT}", read_pyb
    ),
    "funcom": Layout(r"functions\.json", r"(comments|fid_pid)\.json", read_funcom),
    "funcom-tokenized": Layout(rf"functions\.{SPLIT}", rf"comments\.{SPLIT}", refuse_tokenized),
}


def recognise(
    location: str, files: list[File], columns: Mapping[Any, str]
) -> tuple[str, list[File]]:
    """A key of LAYOUTS, `table` or `source`, and the files to read as that."""
    kind, chosen = _choose(location, files, columns)
    # Without one of its splits, a corpus would be cut afresh.
    splits = [file for file in files if names_split(PurePosixPath(file.name).name)]
    if kind != "source" and (lost := [file for file in chosen + splits if not file.is_regular]):
        raise M2TSError(f"{lost[0].path} is a link that cannot be followed, or is not a file")
    return kind, chosen


def _choose(location: str, files: list[File], columns: Mapping[Any, str]) -> tuple[str, list[File]]:
    sources = source_files(files)
    found = {name: code for name, layout in LAYOUTS.items() if (code := _named(layout.code, files))}
    # A corpus may come with a few scripts, and a repository with a small corpus as a fixture.
    if found and sum(map(_size, found.values())) >= _size(sources):
        if len(found) > 1:
            raise M2TSError(f"{location} holds several corpora ({', '.join(found)}); name one")
        [(name, code)] = found.items()
        if name != "funcom" or len(files) > 1:
            return name, code + _named(LAYOUTS[name].others, files)
    if sources:
        return "source", sources
    if tables := [file for file in files if file.plain_name.endswith(TABLE_SUFFIXES)]:
        return "table", tables
    raise M2TSError(f"{location} holds no Java or Python source, table or known corpus")


def source_files(files: list[File]) -> list[File]:
    return [file for file in files if file.is_regular and language_of_file(file.name)]


def _named(pattern: str, files: list[File]) -> list[File]:
    return [file for file in files if re.fullmatch(f"(.*/)?{pattern}", file.plain_name)]


def _size(files: list[File]) -> int:
    return sum(file.size for file in files)
