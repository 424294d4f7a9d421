"""Finding the functions that repeat others.

Near-duplicates are judged by the Jaccard similarity of token trigrams, with every variable's name
made the same. MinHash proposes pairs, and each is then checked.

Model folders store these hashes: see `seen.FORMAT` before changing how any is computed.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from hashlib import blake2b
from math import sqrt
from typing import Self
from zlib import crc32

import numpy as np
import pyarrow as pa

from m2ts.ragged import Ragged, cut
from m2ts.syntax.keywords import KEYWORDS
from m2ts.syntax.subtokens import CODE_TOKEN

# A pair shares a band with probability 99.9% at similarity 0.7, and 96% at 0.6.
BANDS, BAND_WIDTH = 24, 4
# One match settles a row, so a crowded bucket is only sampled. That keeps the time linear.
TRIED_PER_BUCKET = 16
PAIRS_AT_ONCE = 20_000

MIX = np.uint32(0x9E3779B1)
NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


class Copy(IntEnum):
    """The ways for one row to repeat another, the closest first."""

    NONE = 0
    EXACT = 1
    NEAR = 2
    LABEL = 3  # other code under the same name and summary


@dataclass(frozen=True)
class Hashes:
    """What is kept of rows whose text is gone."""

    exact: np.ndarray  # [rows] of all the tokens
    labels: np.ndarray  # [rows] of the name and summary
    minhashes: np.ndarray  # [rows, bands * BAND_WIDTH] a byte of each

    def __len__(self) -> int:
        return len(self.exact)

    @property
    def bands(self) -> np.ndarray:
        """[bands, rows]"""
        return self.minhashes.view("<u4").T

    def resemble(
        self, rows: np.ndarray, others: "Fingerprints", other_rows: np.ndarray, similarity: float
    ) -> np.ndarray:
        """Which of these rows are at least this similar to their counterparts in `others`."""
        # Missing a copy is worse than losing a row.
        return self._estimate(rows, others, other_rows) >= similarity - 2 * self._error(similarity)

    def _estimate(self, rows: np.ndarray, others: "Hashes", other_rows: np.ndarray) -> np.ndarray:
        width = self.minhashes.shape[1]
        return (self.minhashes[rows] == others.minhashes[other_rows, :width]).mean(1)

    def _error(self, similarity: float) -> float:
        """The standard error of an estimate."""
        return sqrt(similarity * (1 - similarity) / self.minhashes.shape[1])


@dataclass(frozen=True)
class Fingerprints(Hashes):
    """Hashes, and the trigrams by which a match is checked exactly."""

    sets: Ragged  # too large to copy, so a selection of rows shares them
    set_of: np.ndarray  # [rows]

    @classmethod
    def of(cls, code: Sequence[str], names: Sequence[str], summaries: Sequence[str]) -> Self:
        words = pa.array([CODE_TOKEN.findall(text) for text in code], pa.list_(pa.string()))
        tokens = Ragged.from_words(words, _hash)
        places = np.arange(len(tokens.values)) - tokens.offsets[tokens.owners]
        placed = _scramble(tokens.values.astype(np.uint64) << 32 | places.astype(np.uint64))
        exact = np.add.reduceat(placed, tokens.offsets[:-1])
        labels = np.frombuffer(b"".join(map(_label, names, summaries)), "<u8")
        trigrams = _trigrams(tokens)
        return cls(exact, labels, _minhashes(trigrams), trigrams, np.arange(len(code)))

    @classmethod
    def concat(cls, parts: Sequence["Fingerprints"]) -> Self:
        """Join the results of `of`."""
        sets = Ragged.concat([part.sets for part in parts])
        return cls(
            np.concatenate([part.exact for part in parts]),
            np.concatenate([part.labels for part in parts]),
            np.concatenate([part.minhashes for part in parts]),
            sets,
            np.arange(len(sets)),
        )

    def __getitem__(self, rows: np.ndarray) -> Self:
        hashes = self.exact[rows], self.labels[rows], self.minhashes[rows]
        return type(self)(*hashes, self.sets, self.set_of[rows])

    def resemble(
        self, rows: np.ndarray, others: "Fingerprints", other_rows: np.ndarray, similarity: float
    ) -> np.ndarray:
        # The estimate is far quicker, and rules out most pairs.
        found = self._estimate(rows, others, other_rows) >= similarity - 3 * self._error(similarity)
        pair = self.sets[self.set_of[rows[found]]], others.sets[others.set_of[other_rows[found]]]
        found[found] = jaccard(*pair) >= similarity
        return found


def find_copies(suspects: Fingerprints, originals: Hashes, similarity: float) -> np.ndarray:
    """The closest `Copy` that each suspect is of any original."""
    exact = np.isin(suspects.exact, originals.exact)
    near = _near_copies(suspects, np.flatnonzero(~exact), originals, similarity)
    same_label = np.isin(suspects.labels, originals.labels)
    return np.select([exact, near, same_label], [Copy.EXACT, Copy.NEAR, Copy.LABEL], Copy.NONE)


def _near_copies(
    suspects: Fingerprints, among: np.ndarray, originals: Hashes, similarity: float
) -> np.ndarray:
    found = np.zeros(len(suspects), bool)
    random = np.random.default_rng(0)
    for band, original_band in zip(suspects.bands, originals.bands, strict=False):
        shuffled = random.permutation(len(originals))
        members = shuffled[np.argsort(original_band[shuffled])]
        buckets, rows = original_band[members], among
        places = np.searchsorted(buckets, band[rows])
        for _ in range(TRIED_PER_BUCKET):
            is_open = ~found[rows] & (places < len(members))
            is_open[is_open] = buckets[places[is_open]] == band[rows[is_open]]
            rows, places = rows[is_open], places[is_open]
            for part in cut(np.arange(len(rows)), PAIRS_AT_ONCE):
                candidates = members[places[part]]
                found[rows[part]] = originals.resemble(candidates, suspects, rows[part], similarity)
            places = places + 1
    return found


def _label(name: str, summary: str) -> bytes:
    """A hash of both, blind to case, spacing and punctuation."""
    texts = (NOT_ALPHANUMERIC.sub("", text.lower()) for text in (name, summary))
    return blake2b(" ".join(texts).encode(), digest_size=8).digest()


def _minhashes(sets: Ragged) -> np.ndarray:
    # Not drawn from a generator, whose stream NumPy may change.
    multipliers = _scramble(np.arange(1, 1 + BANDS * BAND_WIDTH, dtype=np.uint64)).astype(np.uint32)
    least = [np.minimum.reduceat(sets.values * odd, sets.offsets[:-1]) for odd in multipliers | 1]
    return (np.stack(least, axis=1) * MIX >> 24).astype(np.uint8)


def _hash(token: str) -> int:
    """A token's hash, whose lowest bit says whether it could be a variable's name."""
    is_name = token.isidentifier() and not token[0].isupper() and token not in KEYWORDS
    return crc32(token.encode()) & ~1 | is_name


def _scramble(values: np.ndarray) -> np.ndarray:
    for _ in range(2):
        values = (values ^ values >> 32) * np.uint64(0x9E3779B97F4A7C15)
    return values ^ values >> 32


def _trigrams(tokens: Ragged) -> Ragged:
    hashes, owners = tokens.values, tokens.owners
    # What follows a dot or precedes a parenthesis is an API's name, which renaming leaves alone.
    is_api = (np.roll(hashes, 1) == _hash(".")) | (np.roll(hashes, -1) == _hash("("))
    plain = np.where((hashes & 1 == 1) & ~is_api, 1, hashes).astype(np.uint64)
    grams = plain
    for shift in (1, 2):
        grams = _scramble(grams) + np.roll(plain, -shift) * (np.roll(owners, -shift) == owners)
    keys = np.sort(owners << 32 | (_scramble(grams) >> 32).astype(np.int64))
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return Ragged.of(keys.astype(np.uint32), np.bincount(keys >> 32, minlength=len(tokens)))


def jaccard(first: Ragged, second: Ragged) -> np.ndarray:
    """The similarity of each row of `first` to the same row of `second`."""
    keys = np.sort(np.concatenate([sets.owners << 32 | sets.values for sets in (first, second)]))
    shared = np.bincount(keys[1:][keys[1:] == keys[:-1]] >> 32, minlength=len(first))
    return shared / (first.lengths + second.lengths - shared)
