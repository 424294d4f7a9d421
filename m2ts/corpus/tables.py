"""Tables of pairs, CodeSearchNet's among them."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache, partial
from typing import Any

from m2ts.console import say
from m2ts.corpus.aligned import split_of
from m2ts.corpus.columns import ID_COLUMNS, fold, roles_in
from m2ts.corpus.delimited import TITLE_ROWS
from m2ts.corpus.files import File
from m2ts.corpus.lines import BadRow, Endless, TooLarge
from m2ts.corpus.records import DELIMITED_SUFFIXES, NAMED_SUFFIXES, cell_text, read_records
from m2ts.corpus.rows import SPLIT_NAMES, Entry, Pair, SourceFile
from m2ts.errors import M2TSError
from m2ts.syntax.languages import language_of_code

TABLE_SUFFIXES = (*NAMED_SUFFIXES, *DELIMITED_SUFFIXES)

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
    "id": ID_COLUMNS,
    "language": ["language", "lang"],
    "split": ["split", "partition", "split_name"],
    "project": ["project", "repo", "repository", "repository_name"],
    "path": ["path", "func_path_in_repository", "file", "file_path", "filename"],
}


class TableReader:
    def __init__(self, file: File, columns: Mapping[Any, str], need_summaries: bool) -> None:
        self.file = file
        self.wanted = USUAL_COLUMNS | {role: [fold(name)] for role, name in columns.items()}
        self.named = dict(columns)
        self.required = ["code", *(["summary"] if need_summaries else []), *columns]

    def __iter__(self) -> Iterator[Entry]:
        roles_of, split = lru_cache(8)(partial(roles_in, names=self.wanted)), split_of(self.file)
        seen: dict[str, None] = {}  # a JSON row may lack a key that others have
        faults: list[tuple[int, BadRow]] = []
        for count, (line, record) in enumerate(read_records(self.file, self.wanted), 1):
            if count == TITLE_ROWS + 1:
                self._check_start(seen, faults)
            if isinstance(record, BadRow):
                faults += [(line, record)] if count <= TITLE_ROWS else []
                yield self._reject(line, record)
                continue
            if count <= TITLE_ROWS:
                seen |= dict.fromkeys(record)
            roles = roles_of(tuple(record))
            cells = {role: cell_text(record[column]) for role, column in roles.items()}
            is_doc = fold(roles.get("summary", "")) in DOC_COLUMNS
            yield self._pair(count, line, cells, is_doc, split)
        self._check_start(seen, faults)

    def _check_start(self, header: Iterable[str], faults: list[tuple[int, BadRow]]) -> None:
        """Refuse a file whose first rows show that it is no table of pairs."""
        if header:
            self._require(header)
        elif not faults:
            raise M2TSError(f"{self.file.path} has no rows")
        elif not isinstance(faults[0][1], TooLarge):
            line, fault = faults[0]
            raise M2TSError(f"{self.file.path}: line {line} {fault}")

    def _reject(self, line: int, fault: BadRow) -> SourceFile:
        """An unreadable row is accounted for in the same way as an unreadable source file."""
        if isinstance(fault, Endless):
            say(f"{self.file.path}: line {line} {fault}")
        reason = f"{fault.kind}: line {line} {fault}"
        return SourceFile(self.file.name, self.file.path, language_of_code(""), b"", reason)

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

    def _require(self, header: Iterable[str]) -> None:
        for role in self.required:
            if role not in roles_in(header, self.wanted):
                raise M2TSError(
                    f"{self.file.path} has no {self.named.get(role, role)} column among "
                    f"{', '.join(header)[:200]}; name it in data.columns.{role}"
                )
