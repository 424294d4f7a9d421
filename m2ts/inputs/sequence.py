"""The simplest kind of input: a list of words for each function."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from m2ts.inputs.input import CUT, Encoded, Input
from m2ts.vocabulary import SPECIALS, UNK

if TYPE_CHECKING:
    from torch import Tensor

    from m2ts.corpus.parsed import Rows
    from m2ts.inputs.batch import Columns
    from m2ts.nn.packing import Packing


class Ids(NamedTuple):
    packing: Packing
    ids: Tensor  # [B, L]


def padded_ids(columns: Columns, column: str) -> Ids:
    ids = columns.ids(column)
    packing = columns.packing(ids.lengths)
    return Ids(packing, columns.tensor(ids.padded(packing.width)))


class SequenceInput(Input[Ids]):
    vocabulary: ClassVar[str]  # its name

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.vocabularies = {"words": getattr(cls, "vocabulary", cls.name)}

    @property
    @abstractmethod
    def limit(self) -> int:
        """How many words are kept of each function."""

    @abstractmethod
    def sequences(self, rows: Rows) -> Iterable[Iterable[str]]: ...

    def encode(self, rows: Rows) -> Encoded:
        limit = self.limit
        heads = [list(islice(words, limit + 1)) for words in self.sequences(rows)]
        return {
            "words": [words[:limit] or [SPECIALS[UNK]] for words in heads],
            CUT: [len(words) > limit for words in heads],
        }

    def collate(self, columns: Columns) -> Ids:
        return padded_ids(columns, "words")
