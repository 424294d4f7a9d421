"""TF-IDF vectors of code, and their nearest neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self
from zlib import crc32

import numpy as np
import pyarrow as pa
from scipy import sparse

from m2ts.ragged import Ragged, cut
from m2ts.syntax.split_code import WORDS, split_code
from m2ts.syntax.subtokens import subtokens

BITS = 20  # terms are hashed into 2 ** BITS columns
LONGEST = 400  # subtokens of a function that count
NAME_COUNT = 3  # how often a term of the function's name counts
# A query looks up its rarest terms until it has met this many functions, then compares itself in
# full with the best of them. Its cost therefore does not grow with the corpus.
POSTINGS, CANDIDATES = 12_000, 32
QUERIES_AT_ONCE = 512


def term_of(word: str) -> int:
    return crc32(word.encode()) >> (32 - BITS)


def _with_pairs(terms: Ragged) -> list[tuple[np.ndarray, np.ndarray]]:
    """The rows and columns of some terms, and of each two that follow one another."""
    owners, values = terms.owners, terms.values
    follows = owners[1:] == owners[:-1]
    pairs = (values[:-1] * np.uint32(0x9E3779B1) + values[1:] * np.uint32(0x85EBCA6B)) >> (
        32 - BITS
    )
    return [(owners, values), (owners[1:][follows], pairs[follows])]


def count_terms(code: Sequence[str], names: Sequence[str]) -> sparse.csr_array:
    """Subtokens and their pairs, whole identifiers, and the same again for the function's name."""
    parts, wholes = (Ragged.from_words(words, term_of) for words in split_code(code, LONGEST)[:2])
    name_words = pa.array([["", *subtokens(name), ""] for name in names], WORDS)
    name = Ragged.from_words(name_words, lambda word: term_of(f"name {word}"))
    is_compound = parts.values != wholes.values
    cells = [
        *_with_pairs(parts),
        (wholes.owners[is_compound], wholes.values[is_compound]),
        *_with_pairs(name) * NAME_COUNT,
    ]
    rows, terms = (np.concatenate(side).astype(np.int32) for side in zip(*cells, strict=True))
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, terms)), (len(code), 2**BITS))


@dataclass(frozen=True)
class Index:
    vectors: sparse.csr_array  # of the training functions, each of length 1
    idf: np.ndarray  # each term's inverse document frequency

    @classmethod
    def of(cls, counts: sparse.csr_array) -> Self:
        from sklearn.feature_extraction.text import TfidfTransformer  # slow to import

        idf = TfidfTransformer().fit(counts).idf_
        return cls(_weigh(counts, idf), idf)

    @cached_property
    def _postings(self) -> sparse.csr_array:
        return self.vectors.T.tocsr()

    def search(
        self, counts: sparse.csr_array, wanted: int, own_rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each query's nearest rows, never its own, and their cosines: [queries, wanted] each.

        Where there are too few, the cosine is 0.
        """
        parts = cut(np.arange(len(own_rows)), QUERIES_AT_ONCE)
        found = (self._search(_weigh(counts[p], self.idf), wanted, own_rows[p]) for p in parts)
        rows, cosines = map(np.concatenate, zip(*found, strict=True))
        return rows, cosines

    def _search(
        self, queries: sparse.csr_array, wanted: int, own_rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        rough = self._rarest_terms(queries) @ self._postings
        rows = np.full((len(own_rows), CANDIDATES), -1)
        for query, (start, end) in enumerate(zip(rough.indptr, rough.indptr[1:], strict=False)):
            best = np.argpartition(-rough.data[start:end], min(CANDIDATES, end - start) - 1)
            rows[query, : end - start] = rough.indices[start + best[:CANDIDATES]]
        repeated = queries[np.repeat(np.arange(len(rows)), CANDIDATES)]
        cosines = (repeated * self.vectors[rows.ravel()]).sum(axis=1).reshape(rows.shape)
        cosines[(rows < 0) | (rows == own_rows[:, None])] = 0
        order = np.lexsort((rows, -cosines))[:, :wanted]
        return np.take_along_axis(rows, order, 1), np.take_along_axis(cosines, order, 1)

    def _rarest_terms(self, queries: sparse.csr_array) -> sparse.csr_array:
        """Each query with only the terms that it looks up."""
        terms = Ragged(queries.indices, queries.indptr)
        postings = np.diff(self._postings.indptr)[terms.values]
        rarest_first = np.argsort(terms.owners << 32 | postings, stable=True)  # within each query
        met_before = np.cumsum(postings[rarest_first]) - postings[rarest_first]
        met_by_earlier_queries = met_before[terms.offsets[terms.owners]]
        rare = queries.copy()
        rare.data[rarest_first[met_before - met_by_earlier_queries > POSTINGS]] = 0
        rare.eliminate_zeros()
        return rare


def _weigh(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    terms = Ragged((1 + np.log(counts.data)) * idf[counts.indices], counts.indptr)
    norms = np.sqrt(np.add.reduceat(terms.values**2, counts.indptr[:-1]))
    weights = (terms.values / np.repeat(norms, terms.lengths)).astype(np.float32)
    return sparse.csr_array((weights, counts.indices, counts.indptr), counts.shape)
