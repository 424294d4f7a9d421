"""What readers yield, and the rows that those become."""

from typing import NamedTuple

import pyarrow as pa

SPLITS = ("train", "valid", "test")
SPLIT_NAMES = {
    **{split: split for split in SPLITS},
    **dict.fromkeys(["dev", "val", "validation"], "valid"),
    "training": "train",
    "testing": "test",
}
UNDOCUMENTED = "no doc comment"


class Pair(NamedTuple):
    """One function of a corpus, as the corpus has it."""

    id: str
    path: str
    line: int | None
    code: str
    summary: str | None = None  # to be used as it stands
    doc: str | None = None  # a whole doc comment, to take the summary from
    language: str | None = None
    split: str | None = None
    project: str | None = None
    file: str | None = None  # the source file that the function came from


class SourceFile(NamedTuple):
    name: str  # within its folder or archive
    path: str
    language: str
    content: bytes
    error: str | None = None
    project: str | None = None


Entry = Pair | SourceFile


class Row(NamedTuple):
    id: str
    language: str
    name: str | None
    path: str
    line: int | None
    code: str | None
    summary: str | None
    error: str | None  # why there is no code
    no_summary: str | None  # why there is no summary
    split: str | None
    project: str | None
    file: str | None
    context: str | None  # the names of its file and class

    def public(self) -> dict[str, str | int | None]:
        """The fields that `m2ts extract` prints."""
        return dict(zip(self._fields[: self._fields.index("no_summary")], self, strict=False))


ROWS = pa.schema([(name, pa.int64() if name == "line" else pa.string()) for name in Row._fields])
