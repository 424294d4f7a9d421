"""An input's encoded rows, as flat arrays: in memory, or in files that are mapped."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import pyarrow as pa

from m2ts.console import tracked
from m2ts.corpus.parsed import Rows
from m2ts.errors import M2TSError
from m2ts.inputs.input import CUT, Input
from m2ts.parallel import chunked, parallel_map
from m2ts.ragged import Ragged, offsets_of
from m2ts.store import read_arrays, write_arrays
from m2ts.vocabulary import Lexicon

STRINGS_AT_ONCE = 50_000

Part = TypeVar("Part", bound=Sized)
Stream = Iterator[tuple[str, np.ndarray]]  # of the arrays' names, each with its next part


@dataclass(frozen=True)
class Features:
    """A column of strings holds their places in `strings`."""

    arrays: dict[str, np.ndarray]

    @classmethod
    def of(cls, source: Input[Any], chunks: Sequence[Rows]) -> Self:
        parts: dict[str, list[np.ndarray]] = {}
        for name, part in _encoded(source, chunks):
            parts.setdefault(name, []).append(part)
        return cls({name: np.concatenate(own) for name, own in parts.items()})

    @classmethod
    def write(cls, source: Input[Any], chunks: Sequence[Rows], folder: Path) -> Self:
        write_arrays(folder, _encoded(source, chunks))
        return cls.read(folder)

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(read_arrays(folder))

    def __getitem__(self, column: str) -> Ragged:
        return Ragged(self.arrays[f"{column}.values"], self.arrays[f"{column}.offsets"])

    @cached_property
    def columns(self) -> list[str]:
        return self._names["columns"]

    @cached_property
    def strings(self) -> list[str]:
        return self._names["strings"]

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        return json.loads(self.arrays["names"].tobytes())


def _encoded(source: Input[Any], chunks: Sequence[Rows]) -> Stream:
    strings, sizes = Lexicon([]), Counter[str]()
    shown = _shown(chunks, f"Encoding {source.name}")
    for columns, cut in parallel_map(partial(_encode, source), shown, threads=source.in_threads):
        if cut is not None:
            yield CUT, cut
        for name, (column, distinct) in columns.items():
            values = column.values
            if distinct is not None:
                values = np.fromiter(map(strings.__getitem__, distinct), np.int32)[values]
            is_first = name not in sizes
            yield f"{name}.values", values
            yield f"{name}.offsets", sizes[name] + column.offsets[0 if is_first else 1 :]
            sizes[name] += len(values)
    names = {"columns": list(sizes), "strings": list(strings)}
    yield "names", np.frombuffer(json.dumps(names).encode(), np.uint8)
    for part in _shown(list(chunked(strings, STRINGS_AT_ONCE, lambda _: 1)), "Embedding"):
        if (vectors := source.vectors(part)) is None:
            break
        yield "vectors", vectors


def _shown(parts: Sequence[Part], description: str) -> Iterable[Part]:
    return tracked(parts, description, sum(map(len, parts))) if len(parts) > 1 else parts


def _encode(
    source: Input[Any], rows: Rows
) -> tuple[dict[str, tuple[Ragged, list[str] | None]], np.ndarray | None]:
    encoded = dict(source.encode(rows))
    for name, column in encoded.items():
        if len(column) != len(rows):
            raise M2TSError(
                f"{type(source).__module__}.{type(source).__name__} gave {len(column)} of "
                f"`{name}` for {len(rows)} rows"
            )
    cut = np.asarray(encoded.pop(CUT), bool) if CUT in encoded else None
    return {name: _flat(column) for name, column in encoded.items()}, cut


def _flat(column: Any) -> tuple[Ragged, list[str] | None]:
    """A column as numbers and, if it has strings, the distinct ones that those stand for."""
    if isinstance(column, Ragged):
        return column, None
    lists = pa.array(column)
    values, offsets = lists.flatten(), offsets_of(lists.value_lengths().to_numpy())
    if pa.types.is_string(values.type):
        encoded = values.dictionary_encode()
        return Ragged(encoded.indices.to_numpy(), offsets), encoded.dictionary.to_pylist()
    kind = pa.float32() if pa.types.is_floating(values.type) else pa.int32()
    return Ragged(values.cast(kind).to_numpy(), offsets), None
