"""Giving the params in a user's suites today's names."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAMLError
from ruamel.yaml.comments import CommentedMap

from m2ts.editing import dump_commented, load_commented, write_whole
from m2ts.migrations import RENAMED_PARAMS, upgraded_row


def upgrade_suite(path: Path, params: Mapping[str, Any]) -> bool:
    """Whether the file was a suite that named an old param."""
    try:
        document = load_commented(path)
    except YAMLError:
        return False
    match document:
        case {"rows": dict(rows)}:
            outdated = [
                row
                for row in rows.values()
                if isinstance(row, CommentedMap) and RENAMED_PARAMS.keys() & row
            ]
        case _:
            return False
    for row in outdated:
        _rewrite(row, upgraded_row(row, params))
    if outdated:
        write_whole(path, dump_commented(document).encode())
    return bool(outdated)


def _rewrite(row: CommentedMap, values: Mapping[str, Any]) -> None:
    for place, (old, _) in enumerate(list(row.non_merged_items())):
        if new := RENAMED_PARAMS.get(old):
            del row[old]
            row.insert(place, new, values[new])
            if old in row.ca.items:
                row.ca.items[new] = row.ca.items.pop(old)
    row.update({key: value for key, value in values.items() if key not in row})
