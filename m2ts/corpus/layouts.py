"""Telling what a folder or archive holds: a known corpus, tables or source code."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, chain, islice
from pathlib import PurePosixPath
from typing import Any

from m2ts.corpus.aligned import read_m2ts_authors, read_neuralcodesum, read_tl_codesum, split_of
from m2ts.corpus.files import File
from m2ts.corpus.funcom import read_funcom, refuse_tokenized
from m2ts.corpus.pyb import read_pyb
from m2ts.corpus.rows import Pair
from m2ts.corpus.tables import TABLE_SUFFIXES, TableReader
from m2ts.corpus.walk import names_split
from m2ts.errors import M2TSError
from m2ts.syntax.languages import language_of_file

SPLIT = "(train|valid|test)"
FEW_SCRIPTS = 10
FUNCTION = re.compile(r"\bdef\s+\w+\s*\(|\)[\w\s.,]*\{")
SAMPLE_ROWS = 5
MAX_SETTINGS_BYTES = 1_000_000


@dataclass(frozen=True)
class Layout:
    code: str  # a pattern for the names of its code files, by which it is known
    others: str  # and one for the files that are read with those
    read: Callable[[File, Mapping[str, File]], Iterator[Pair]]

    def pairs(self, files: list[File]) -> Iterator[Pair]:
        by_name = {file.plain_name: file for file in files}
        for file in _named(self.code, files):
            yield from self.read(file, by_name)


def _pyb(prefix: str) -> Layout:
    stem = rf"{prefix}data_ps\."
    return Layout(
        rf"{stem}declbodies\.{SPLIT}", rf"{stem}(descriptions|metadata)\.{SPLIT}", read_pyb
    )


LAYOUTS = {
    "tl-codesum": Layout(r"\w+\.token\.code", r"\w+\.token\.nl", read_tl_codesum),
    "m2ts-authors": Layout(rf"{SPLIT}\.code", rf"{SPLIT}\.nl", read_m2ts_authors),
    "neuralcodesum": Layout(r"code\.original", r"javadoc\.original", read_neuralcodesum),
    "pyb": _pyb(""),
    "pyb-repo-split": _pyb(r"repo_split\."),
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
    if "pyb" in found:
        found.pop("pyb-repo-split", None)  # the download holds both editions
    code = list(chain(*found.values()))
    if found and _prevails(code, (file.size for file in code), sources):
        if len(found) > 1:
            raise M2TSError(f"{location} holds several corpora ({', '.join(found)}); name one")
        [name] = found
        if name != "funcom" or len(files) > 1:
            return name, code + _named(LAYOUTS[name].others, files)
    tables = [file for file in files if file.plain_name.endswith(TABLE_SUFFIXES)]
    if sources:
        of_pairs = [file for file in tables if _holds_functions(file, columns)]
        sizes = (len(text) for file in of_pairs for text in _code_in(file, columns))
        if not _prevails(of_pairs, sizes, sources):
            return "source", sources
    if tables:
        return "table", [file for file in tables if not _is_settings(file, columns)] or tables
    raise M2TSError(f"{location} holds no Java or Python source, table or known corpus")


def _prevails(corpus: list[File], code_sizes: Iterable[int], sources: list[File]) -> bool:
    """A corpus may come with scripts, and a repository with a small corpus as a fixture."""
    if len(sources) <= FEW_SCRIPTS and any(map(_is_training_set_at_top, corpus)):
        return True
    source_size = sum(file.size for file in sources)
    return any(total >= source_size for total in accumulate(code_sizes))


def _is_training_set_at_top(file: File) -> bool:
    *folders, _ = file.plain_name.split("/")
    return split_of(file) == "train" and folders in ([], ["train"], ["data"])


def _code_in(table: File, columns: Mapping[Any, str]) -> Iterator[str]:
    """Each row's code, for as far as the file reads as a table of pairs."""
    with suppress(M2TSError, PermissionError):
        for entry in TableReader(table, columns, need_summaries=True):
            yield entry.code if isinstance(entry, Pair) and (entry.summary or entry.doc) else ""


def _holds_functions(table: File, columns: Mapping[Any, str]) -> bool:
    # Headings are not enough: a list of countries may have a `code` and a `description` too.
    sample = islice(_code_in(table, columns), SAMPLE_ROWS)
    return table.is_regular and any(map(FUNCTION.search, sample))


def _is_settings(file: File, columns: Mapping[Any, str]) -> bool:
    """Whether a file is one JSON object that is no pair, as `dataset_info.json` is."""
    if not file.name.endswith(".json") or not file.is_regular or file.size > MAX_SETTINGS_BYTES:
        return False
    with suppress(ValueError, RecursionError, PermissionError):
        is_object = isinstance(json.loads(file.text()), dict)
        return is_object and not split_of(file) and not _holds_functions(file, columns)
    return False


def source_files(files: list[File]) -> list[File]:
    return [file for file in files if file.is_regular and language_of_file(file.name)]


def _named(pattern: str, files: list[File]) -> list[File]:
    return [file for file in files if re.fullmatch(f"(.*/)?{pattern}", file.plain_name)]
