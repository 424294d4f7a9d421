"""Opening whatever `data.path` names, and choosing its reader."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from m2ts.corpus.aligned import lines_of, read_m2ts_authors, read_neuralcodesum, read_tl_codesum
from m2ts.corpus.files import File, files_at
from m2ts.corpus.funcom import read_funcom, refuse_tokenized
from m2ts.corpus.pyb import read_pyb
from m2ts.corpus.rows import Entry, Pair, SourceFile
from m2ts.corpus.tables import TABLE_SUFFIXES, TableReader
from m2ts.errors import M2TSError
from m2ts.syntax.languages import language_of_code, language_of_file

MAX_FILE_BYTES = 20_000_000
PACKAGE_LIST = "packages.txt"

# Each layout is known by the name of its code files.
LAYOUTS: dict[str, tuple[str, Callable[[File, Mapping[str, File]], Iterator[Pair]]]] = {
    "tl-codesum": (r"\w+\.token\.code", read_tl_codesum),
    "m2ts-authors": (r"(train|valid|test)\.code", read_m2ts_authors),
    "neuralcodesum": (r"code\.original", read_neuralcodesum),
    "pyb": (r"data_ps\.declbodies\.(train|valid|test)", read_pyb),
    "funcom": (r"functions\.json", read_funcom),
    "funcom-tokenized": (r"functions\.(train|valid|test)", refuse_tokenized),
}


@dataclass(frozen=True)
class Source:
    layout: str
    entries: Iterator[Entry]
    versions: dict[str, str] = field(default_factory=dict)  # of the packages that were mined


@contextmanager
def open_source(
    location: str, columns: Mapping[Any, str], *, need_summaries: bool = False
) -> Iterator[Source]:
    if location == "-":
        content = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        language = language_of_code(content.decode(errors="replace"))
        yield Source("source", iter([_within_limit(SourceFile("-", "-", language, content))]))
        return
    with _fetched(location) as path, files_at(path, location) as files:
        if path.name == PACKAGE_LIST:
            yield _packages(files[0])
        else:
            yield _recognise(location, files, columns, need_summaries)


@contextmanager
def _fetched(location: str) -> Iterator[Path]:
    if not location.startswith(("http://", "https://")):
        yield Path(location)
        return
    from http.client import HTTPException
    from tempfile import TemporaryDirectory
    from urllib.request import urlretrieve

    with TemporaryDirectory() as folder:
        path = Path(folder, PurePosixPath(unquote(urlsplit(location).path)).name or "download")
        try:
            urlretrieve(location, path)
        except (OSError, HTTPException) as error:
            raise M2TSError(f"{location} could not be downloaded: {error}") from error
        yield path


def _recognise(
    location: str, files: list[File], columns: Mapping[Any, str], need_summaries: bool
) -> Source:
    source_files = [file for file in files if language_of_file(file.name)]
    found = {
        layout: matches
        for layout, (pattern, _) in LAYOUTS.items()
        if (matches := [f for f in files if re.fullmatch(f"(.*/)?{pattern}", f.plain_name)])
    }
    # A corpus may come with a few scripts, and a repository with a small corpus as a fixture.
    if found and _size(list(chain(*found.values()))) >= _size(source_files):
        if len(found) > 1:
            raise M2TSError(f"{location} holds several corpora ({', '.join(found)}); name one")
        [(layout, code_files)] = found.items()
        by_name, read = {file.plain_name: file for file in files}, LAYOUTS[layout][1]
        if layout != "funcom" or len(files) > 1:
            return Source(layout, chain.from_iterable(read(file, by_name) for file in code_files))
    if source_files:
        return Source("source", map(_read_source, source_files))
    if tables := [file for file in files if file.plain_name.endswith(TABLE_SUFFIXES)]:
        readers = (TableReader(file, columns, need_summaries) for file in tables)
        return Source("table", chain.from_iterable(readers))
    raise M2TSError(f"{location} holds no Java or Python source, table or known corpus")


def _size(files: list[File]) -> int:
    return sum(file.size for file in files)


def _read_source(file: File, project: str | None = None) -> SourceFile:
    source = SourceFile(file.name, file.path, str(language_of_file(file.name)), b"", None, project)
    try:
        with file.open() as stream:
            return _within_limit(source._replace(content=stream.read(MAX_FILE_BYTES + 1)))
    except PermissionError as error:
        return source._replace(error=f"unreadable: {error.strerror}")


def _within_limit(source: SourceFile) -> SourceFile:
    if len(source.content) <= MAX_FILE_BYTES:
        return source
    return source._replace(content=b"", error=f"too large: over {MAX_FILE_BYTES:,} bytes")


def _packages(listing: File) -> Source:
    from importlib.metadata import packages_distributions, version
    from importlib.util import find_spec

    names = [name for line in lines_of(listing) if (name := line.partition("#")[0].strip())]
    distributions = packages_distributions()
    folders: dict[str, Path] = {}
    versions: dict[str, str] = {}
    for name in names:
        spec = find_spec(name) if name.isidentifier() else None
        if spec is None or not spec.submodule_search_locations:
            raise M2TSError(f"{listing.path} names {name}, which is not an installed package")
        folders[name] = Path(spec.submodule_search_locations[0])
        versions |= {owner: version(owner) for owner in distributions.get(name, [])}

    def entries() -> Iterator[SourceFile]:
        for name, folder in folders.items():
            with files_at(folder, name) as files:
                for file in files:
                    if language_of_file(file.name):
                        yield _read_source(replace(file, name=f"{name}/{file.name}"), name)

    return Source("packages", entries(), versions)
