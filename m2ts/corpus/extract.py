"""From corpus entries and source files to rows."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import PurePosixPath

from m2ts.corpus.rows import Entry, Pair, Row, SourceFile
from m2ts.corpus.sources import MAX_FILE_BYTES
from m2ts.corpus.summaries import summary_of
from m2ts.parallel import chunked, parallel_map
from m2ts.syntax.functions import Function, find_functions, only_function
from m2ts.syntax.generated import is_generated
from m2ts.syntax.languages import GRAMMARS, language_of_code, language_of_file

CHUNK_BYTES = 500_000
LONGEST_CONTEXT = 120  # characters
OTHER_LANGUAGE = "neither Java nor Python"


def rows_of(entry: Entry) -> list[Row]:
    return [_pair_row(entry)] if isinstance(entry, Pair) else list(_file_rows(entry))


def extract(entries: Iterable[Entry], *, parallel: bool = True) -> Iterator[list[Row]]:
    """The entries' rows, in order, a chunk at a time."""
    chunks = chunked(entries, CHUNK_BYTES, _size)
    return parallel_map(_chunk_rows, chunks) if parallel else map(_chunk_rows, chunks)


def with_unique_ids(chunks: Iterable[list[Row]]) -> Iterator[list[Row]]:
    """Number the repeats of an id, as in `17`, `17#2`."""
    seen: Counter[str] = Counter()
    for rows in chunks:
        for index, row in enumerate(rows):
            key = row.id
            while key in seen:
                seen[row.id] += 1
                key = f"{row.id}#{seen[row.id]}"
            seen[key] = 1
            if key != row.id:
                rows[index] = row._replace(id=key)
        yield rows


def _size(entry: Entry) -> int:
    return 100 + len(entry.code if isinstance(entry, Pair) else entry.content)


def _chunk_rows(entries: list[Entry]) -> list[Row]:
    return list(chain.from_iterable(map(rows_of, entries)))


def _one_line(text: str) -> str:
    return " ".join(text.encode(errors="replace").decode().split())


def _pair_row(pair: Pair) -> Row:
    language = pair.language or language_of_code(pair.code)
    if language not in GRAMMARS:
        function = Function(error=f"{OTHER_LANGUAGE}: {language}")
    elif len(pair.code) > MAX_FILE_BYTES:
        function = Function(error=f"too large: over {MAX_FILE_BYTES:,} characters")
    else:
        function = only_function(pair.code, GRAMMARS[language])
    if pair.summary is None:
        summary, no_summary = summary_of(function.doc if pair.doc is None else pair.doc, language)
    else:
        summary, no_summary = (
            (pair.summary, None) if pair.summary.strip() else (None, "empty summary")
        )
    return Row(
        _one_line(pair.id),
        language,
        function.name,
        pair.path,
        pair.line,
        function.code,
        summary and _one_line(summary),
        function.error,
        no_summary,
        pair.split,
        pair.project,
        pair.file,
        _context(pair.file, None),
    )


def _file_rows(file: SourceFile) -> Iterator[Row]:
    grammar = GRAMMARS[file.language]
    functions = (
        [Function(error=file.error)] if file.error else find_functions(file.content, grammar)
    )
    is_boilerplate = is_generated(file.content)
    for function in functions:
        summary, no_summary = summary_of(function.doc, file.language)
        if summary and is_boilerplate:
            summary, no_summary = None, "generated boilerplate"
        yield Row(
            _one_line(f"{file.name}:{function.line}"),
            file.language,
            function.name,
            file.path,
            function.line,
            function.code,
            summary,
            function.error,
            no_summary,
            None,
            file.project,
            file.name,
            _context(file.name, function.owner),
        )


def _context(file: str | None, owner: str | None) -> str | None:
    """With no folders, so that it does not depend on how the file was reached."""
    parts = [PurePosixPath(file).name] if file and language_of_file(file) else []
    parts += [f"class {owner}"] if owner else []
    return _one_line(", ".join(parts))[:LONGEST_CONTEXT] or None
