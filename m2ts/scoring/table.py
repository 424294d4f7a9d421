"""A table of results, with the notes that it cannot be quoted without."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from m2ts.console import print_table
from m2ts.scoring.metrics import signatures


class Table(NamedTuple):
    name: str
    title: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # the rest hold figures
    notes: Mapping[str, str] = {}  # its corpus, each metric's signature, and any caution

    def show(self) -> None:
        print(self.title)
        print_table(self.header, self.rows, self.text_columns)
        print(*self.footer, sep="\n")

    @property
    def footer(self) -> list[str]:
        return [f"{label}: {text}" for label, text in self.notes.items()]


def signature_notes(keys: Iterable[str]) -> dict[str, str]:
    return {f"Signature of {key}": signature for key, signature in signatures(keys).items()}
