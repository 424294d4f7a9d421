"""Tables of pairs as JSON Lines, JSON, CSV, TSV or Parquet, CodeSearchNet's among them."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import chain, islice
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from m2ts.corpus.aligned import split_of
from m2ts.corpus.files import File
from m2ts.corpus.rows import SPLIT_NAMES, Pair
from m2ts.errors import M2TSError

TABLE_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet")
SEPARATORS = ",\t;|"
TITLE_ROWS = 30  # how far down a header may be

# Columns that hold whole doc comments, of which the summary is the first sentence.
DOC_COLUMNS = [
    "docstring",
    "func_documentation_string",
    "javadoc",
    "doc",
    "documentation",
    "comment",
]
USUAL_COLUMNS = {
    "code": ["code", "func_code_string", "source_code", "function", "method", "snippet", "source"],
    "summary": ["summary", *DOC_COLUMNS, "description", "nl", "target"],
    "id": ["id", "fid", "idx"],
    "language": ["language", "lang"],
    "split": ["split", "partition", "split_name"],
    "project": ["project", "repo", "repository", "repository_name"],
    "path": ["path", "func_path_in_repository", "file", "file_path", "filename"],
}

Record = tuple[int, Mapping[str, Any]]


def _fold(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")


class TableReader:
    def __init__(self, file: File, columns: Mapping[Any, str], need_summaries: bool) -> None:
        self.file = file
        self.wanted = USUAL_COLUMNS | {role: [_fold(name)] for role, name in columns.items()}
        self.named = dict(columns)
        self.required = ["code", *(["summary"] if need_summaries else []), *columns]

    def __iter__(self) -> Iterator[Pair]:
        roles_in, split = cache(self._roles), split_of(self.file)
        seen: dict[str, None] = {}
        for count, (line, record) in enumerate(self._records(), 1):
            roles = roles_in(tuple(record))
            # A JSON row may lack a key that others have.
            if count <= TITLE_ROWS:
                seen |= dict.fromkeys(record)
            if count == TITLE_ROWS:
                self._require(seen)
            cells = {role: _cell(record[column]) for role, column in roles.items()}
            is_doc = _fold(roles.get("summary", "")) in DOC_COLUMNS
            yield self._pair(count, line, cells, is_doc, split)
        if not seen:
            raise M2TSError(f"{self.file.path} has no rows")
        self._require(seen)

    def _pair(
        self, count: int, line: int, cells: dict[str, str], is_doc: bool, split: str | None
    ) -> Pair:
        text, file = cells.get("summary"), cells.get("path", "").strip()
        is_doc = is_doc or (text or "").lstrip().startswith("/**")
        if named_split := cells.get("split", "").strip().lower():
            if named_split not in SPLIT_NAMES:
                raise M2TSError(
                    f"{self.file.path}: line {line} has the split {named_split!r}; "
                    "use train, valid or test"
                )
            split = SPLIT_NAMES[named_split]
        return Pair(
            cells.get("id", "").strip() or f"{self.file.name}:{count}",
            file or self.file.path,
            None if file else line,
            cells.get("code", ""),
            summary=None if is_doc else text,
            doc=text if is_doc else None,
            language=cells.get("language", "").strip().lower() or None,
            split=split,
            project=cells.get("project", "").strip() or None,
            file=file or None,
        )

    def _roles(self, header: Iterable[str]) -> dict[str, str]:
        """The column that plays each role."""
        columns = {_fold(column): column for column in header}
        return {
            role: columns[name]
            for role, names in self.wanted.items()
            for name in reversed(names)
            if name in columns
        }

    def _require(self, header: Iterable[str]) -> None:
        for role in self.required:
            if role not in self._roles(header):
                raise M2TSError(
                    f"{self.file.path} has no {self.named.get(role, role)} column among "
                    f"{', '.join(header)[:200]}; name it in data.columns.{role}"
                )

    def _records(self) -> Iterator[Record]:
        name = self.file.plain_name
        try:
            with self.file.open() as stream:
                if name.endswith(".parquet"):
                    yield from self._parquet(stream)
                else:
                    lines = io.TextIOWrapper(stream, "utf-8-sig", newline="")
                    yield from self._csv(lines) if name.endswith("sv") else self._json(lines)
        except UnicodeDecodeError as error:
            raise M2TSError(f"{self.file.path} is not UTF-8 text; save it as UTF-8") from error
        except pa.ArrowException as error:
            raise M2TSError(f"{self.file.path} is truncated or not Parquet: {error}") from error

    def _parquet(self, stream: IO[bytes]) -> Iterator[Record]:
        table = pq.ParquetFile(stream, pre_buffer=False)
        self._require(table.schema_arrow.names)
        columns = list(set(self._roles(table.schema_arrow.names).values()))
        batches = table.iter_batches(2048, columns=columns)
        return enumerate(chain.from_iterable(batch.to_pylist() for batch in batches), 1)

    def _json(self, lines: Iterable[str]) -> Iterator[Record]:
        lines = iter(lines)
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            is_array = line.lstrip().startswith("[")
            try:
                records = json.loads(line + "".join(lines)) if is_array else [json.loads(line)]
            except json.JSONDecodeError as error:
                place = f"line {number + error.lineno - 1 if is_array else number}"
                raise M2TSError(f"{self.file.path}: {place} is not JSON: {error.msg}") from error
            for place_in_array, record in enumerate(records):
                if not isinstance(record, dict):
                    raise M2TSError(f"{self.file.path}: line {number} is not a JSON object")
                yield number + place_in_array, record

    def _csv(self, lines: Iterable[str]) -> Iterator[Record]:
        csv.field_size_limit(2**31 - 1)
        lines = iter(lines)
        top = list(islice(lines, TITLE_ROWS))
        if not any(line.strip() for line in top):
            return
        above, separator, header = self._find_header(top)
        self._require(header)
        reader = csv.reader(chain(top[above + 1 :], lines), delimiter=separator, strict=True)
        line = above + 2
        try:
            for cells in reader:
                if any(cell.strip() for cell in cells[len(header) :]):
                    raise csv.Error(f"it has {len(cells)} cells under {len(header)} headings")
                if any(cell.strip() for cell in cells) and cells != header:
                    yield line, dict(zip(header, chain(cells, [""] * len(header)), strict=False))
                line = above + 2 + reader.line_num
        except csv.Error as error:
            raise M2TSError(f"{self.file.path}: line {line} is badly quoted: {error}") from error

    def _find_header(self, top: list[str]) -> tuple[int, str, list[str]]:
        """The first line and separator that give the most known columns."""
        candidates = [
            (number, separator, next(csv.reader([line], delimiter=separator)))
            for number, line in enumerate(top)
            if line.strip()
            for separator in SEPARATORS
        ]
        known = max(candidates, key=lambda candidate: len(self._roles(candidate[2])))
        if self._roles(known[2]):
            return known
        return max(candidates[: len(SEPARATORS)], key=lambda candidate: len(candidate[2]))


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(str, value))
    return "" if value is None else str(value)
