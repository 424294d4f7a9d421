"""Which corpus to read, and how to split it."""

from typing import Annotated, Literal

from pydantic import Field

from m2ts.params import Count, Positive, Section, Seed

Column = Literal["id", "code", "summary", "language", "split", "project", "path"]


class RejectParams(Section):
    section = "data"
    max_rejects: Annotated[float, Field(ge=0, le=1)]


class SourceParams(RejectParams):
    path: Annotated[str, Field(min_length=1)]
    columns: dict[Column, str]


class FurtherParams(Section):
    section = "data"
    also: dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")], str]


class SplitParams(Section):
    section = "split"
    by: Literal["auto", "project", "file", "row"]
    ratios: Literal["auto"] | Annotated[list[Positive], Field(min_length=3, max_length=3)]
    per_project: Literal["auto"] | Count | None
    seed: Seed
    dedup: Literal["near", "exact", "none"]
    similarity: Annotated[float, Field(ge=0.6, le=1)]
