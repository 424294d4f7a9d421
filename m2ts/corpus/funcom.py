"""LeClair and McMillan's Funcom (JAL), in its filtered edition."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from m2ts.corpus.aligned import partner
from m2ts.corpus.files import File
from m2ts.corpus.rows import Pair
from m2ts.errors import M2TSError


def read_funcom(code: File, files: Mapping[str, File]) -> Iterator[Pair]:
    comments = _by_id(partner(code, "functions", "comments", files))
    project_file = files.get(code.plain_name.removesuffix("functions.json") + "fid_pid.json")
    projects = _by_id(project_file) if project_file else {}
    for key, function in _by_id(code).items():
        yield Pair(
            key,
            code.path,
            None,
            str(function),
            doc=str(comments.get(key) or ""),
            language="java",
            project=str(projects[key]) if key in projects else None,
        )


def refuse_tokenized(code: File, _: Mapping[str, File]) -> Iterator[Pair]:
    raise M2TSError(
        f"{code.path}: Funcom's tokenized edition has lost its punctuation and cannot be parsed; "
        "use funcom_filtered.tar.gz"
    )


def _by_id(file: File) -> dict[str, Any]:
    try:
        values = json.loads(file.text(), strict=False)
    except (ValueError, RecursionError) as error:
        raise M2TSError(f"{file.path} is truncated or not JSON: {error}") from error
    if not isinstance(values, dict):
        raise M2TSError(f"{file.path} should hold one object, keyed by id")
    return values
