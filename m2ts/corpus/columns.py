"""Telling a table's columns by their names."""

import re
from collections.abc import Iterable, Mapping, Sequence

ID_COLUMNS = ["id", "fid", "idx"]

Names = Mapping[str, Sequence[str]]  # for each role, its column's folded names, the best first


def fold(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")


def roles_in(header: Iterable[str], names: Names) -> dict[str, str]:
    """The column that plays each role."""
    columns = {fold(column): column for column in header}
    return {
        role: columns[name]
        for role, wanted in names.items()
        for name in reversed(wanted)
        if name in columns
    }
