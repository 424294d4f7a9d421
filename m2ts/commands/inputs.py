"""Reading the paths that `extract` and `summarize` are given."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence

from m2ts.console import say
from m2ts.corpus.rows import Entry, Row
from m2ts.corpus.sources import open_source
from m2ts.errors import M2TSError
from m2ts.params import PARAMS, read_yaml


def entries_at(paths: Sequence[str]) -> Iterator[Entry]:
    # Within a project, its own data is read with the column names that it was given.
    data = read_yaml(PARAMS).get("data") if PARAMS.is_file() else None
    data = data if isinstance(data, dict) else {}
    for path in paths:
        with open_source(
            path, data.get("columns", {}) if path == data.get("path") else {}
        ) as source:
            yield from source.entries


def place_of(row: Row) -> str:
    return f"{row.path}:{row.id if row.line is None else row.line}"


def print_json(values: Mapping[str, object]) -> None:
    print(json.dumps(values))


class Outcome:
    """Counts rows, so that finding nothing is said, and finding nothing usable is an error."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths, self.usable, self.first_error = ", ".join(paths), 0, ""

    def count(self, row: Row, error: str | None) -> None:
        self.usable += not error
        if error and not self.first_error:
            self.first_error = f"{place_of(row)}: {error}"

    def close(self) -> None:
        if not self.usable and self.first_error:
            raise M2TSError(f"no usable function; {self.first_error}")
        if not self.usable:
            say(f"no functions in {self.paths}")
