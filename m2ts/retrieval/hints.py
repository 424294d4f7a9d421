"""The summaries of a function's nearest neighbours, as a further input to the model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
from safetensors.numpy import load_file, save_file
from scipy import sparse

from m2ts.features.batch import HINT_MARKS
from m2ts.features.tokens import WORDS
from m2ts.ragged import Ragged
from m2ts.retrieval.index import BITS, Index, count_terms, term_of
from m2ts.store import read_columns, write_table
from m2ts.vocabulary import BOS, EOS, SPECIALS

# The nearest summary may be reused whole; the others only lend phrases.
NEAREST_WORDS, OTHER_WORDS = 80, 20
HINTS = pa.schema({"hints": WORDS, "marks": pa.list_(pa.int32())})


@dataclass(frozen=True)
class Retriever:
    index: Index
    summaries: pa.Array  # the words of each training row's

    @classmethod
    def read(cls, folder: Path) -> Self:
        arrays = load_file(folder / "index.safetensors")
        parts = arrays["data"], arrays["indices"], arrays["indptr"]
        vectors = sparse.csr_array(parts, (len(arrays["indptr"]) - 1, 2**BITS))
        summaries = read_columns(folder / "summaries.parquet")["summary"].combine_chunks()
        return cls(Index(vectors, arrays["rarity"]), summaries)

    def write(self, folder: Path) -> None:
        write_table(folder / "summaries.parquet", pa.table({"summary": self.summaries}))
        arrays = {part: getattr(self.index.vectors, part) for part in ("data", "indices", "indptr")}
        save_file(arrays | {"rarity": self.index.rarity}, folder / "index.safetensors")

    def look_up(
        self, code: Sequence[str], names: Sequence[str], wanted: int, own_rows: np.ndarray
    ) -> dict[str, pa.Array]:
        """The `wanted` nearest summaries as hints, and the very nearest with its similarity."""
        counts = count_terms(code, names)
        rows, cosines = self.index.search(counts, max(wanted, 1), own_rows)
        found = self.summaries.take(np.maximum(rows, 0).ravel()).to_pylist()
        nearest = [" ".join(words) for words in found[:: rows.shape[1]]]
        columns = {"nearest": pa.array(nearest), "similarity": pa.array(cosines[:, 0])}
        if not wanted:
            return columns | no_hints(len(code))
        words, marks = [], []
        for query, first in enumerate(range(0, len(found), wanted)):
            count = np.count_nonzero(cosines[query])
            hint, word_marks = _join(found[first : first + count])
            words.append(hint)
            marks += word_marks
        hints = pa.array(words, WORDS)
        terms = Ragged.from_words(hints, term_of)
        places, ranks, votes = np.array(marks).T
        neighbours = rows[terms.owners, ranks]
        in_code = counts[terms.owners, terms.values] > 0
        in_neighbour = self.index.vectors[neighbours, terms.values] > 0
        closeness = (cosines[terms.owners, ranks] * HINT_MARKS["closeness"]).astype(int)
        packed = np.ravel_multi_index(
            (places, ranks, votes, closeness, in_code + 2 * in_neighbour),
            tuple(HINT_MARKS.values()),
            mode="clip",
        )
        marks_column = pa.ListArray.from_arrays(hints.offsets, packed.astype(np.int32))
        return columns | {"hints": hints, "marks": marks_column}


def no_hints(rows: int) -> dict[str, pa.Array]:
    """A start mark alone, which is how a model is trained to see that it has no neighbours."""
    columns = [[SPECIALS[BOS]]] * rows, [[0]] * rows
    return {field.name: pa.array(c, field.type) for field, c in zip(HINTS, columns, strict=True)}


def _join(summaries: list[list[str]]) -> tuple[list[str], list[tuple[int, int, int]]]:
    """Summaries end to end, with each word's place, its summary's rank, and how many have it."""
    votes = Counter(word for summary in summaries for word in set(summary))
    words, marks = [], []
    for rank, summary in enumerate(summaries):
        marked = [SPECIALS[BOS], *summary, SPECIALS[EOS]][: OTHER_WORDS if rank else NEAREST_WORDS]
        words += marked
        marks += [(place, rank, votes[word]) for place, word in enumerate(marked)]
    return (words, marks) if words else ([SPECIALS[BOS]], [(0, 0, 0)])
