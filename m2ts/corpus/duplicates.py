"""Finding the held-out functions that repeat training code.

Near-duplicates are judged by the Jaccard similarity of token trigrams, with every variable's name
made the same. MinHash proposes pairs, and each is then checked exactly.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from keyword import kwlist
from typing import Self
from zlib import crc32

import numpy as np
import pyarrow as pa

from m2ts.ragged import Ragged
from m2ts.syntax.subtokens import CODE_TOKEN

# A pair shares a band with probability 99.9% at similarity 0.7, and 96% at 0.6.
BANDS, BAND_WIDTH = 24, 4
# One match settles a row, so a crowded bucket is only sampled. That keeps the time linear.
TRIED_PER_BUCKET = 4
PAIRS_AT_ONCE = 20_000

JAVA_WORDS = (
    "boolean byte case catch char default do double false final float instanceof int long new null "
    "private protected public short static super switch this throw throws true void"
)
KEYWORDS = frozenset([*kwlist, *JAVA_WORDS.split()])
MIX = np.uint32(0x9E3779B1)
PERMUTATIONS = (
    np.random.default_rng(0).integers(2**32, size=(BANDS, BAND_WIDTH), dtype=np.uint32) | 1
)


@dataclass(frozen=True)
class Fingerprints:
    exact: np.ndarray  # [rows] a hash of all the tokens
    trigrams: Ragged  # the set of each row
    bands: np.ndarray  # [rows, BANDS]

    @classmethod
    def of(cls, code: Sequence[str]) -> Self:
        words = pa.array([CODE_TOKEN.findall(text) for text in code], pa.list_(pa.string()))
        tokens = Ragged.from_words(words, _hash)
        places = np.arange(len(tokens.values)) - tokens.offsets[tokens.owners]
        placed = _scramble(tokens.values.astype(np.uint64) << 32 | places.astype(np.uint64))
        trigrams = _trigrams(tokens)
        bands = np.zeros((BANDS, len(tokens)), np.uint32)
        for band, permutations in zip(bands, PERMUTATIONS, strict=True):
            for permutation in permutations:
                least = np.minimum.reduceat(trigrams.values * permutation, trigrams.offsets[:-1])
                band[:] = band * MIX + least
        return cls(np.add.reduceat(placed, tokens.offsets[:-1]), trigrams, bands.T)

    @classmethod
    def concat(cls, parts: Sequence["Fingerprints"]) -> Self:
        return cls(
            np.concatenate([part.exact for part in parts]),
            Ragged.concat([part.trigrams for part in parts]),
            np.concatenate([part.bands for part in parts]),
        )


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


def exact_copies(prints: Fingerprints, is_train: np.ndarray) -> np.ndarray:
    return ~is_train & np.isin(prints.exact, prints.exact[is_train])


def near_copies(prints: Fingerprints, is_train: np.ndarray, similarity: float) -> np.ndarray:
    """Which held-out rows are at least this similar to a training row."""
    train = np.flatnonzero(is_train)
    found = exact_copies(prints, is_train)
    random = np.random.default_rng(0)
    for band in prints.bands.T:
        shuffled = random.permutation(train)
        members = shuffled[np.argsort(band[shuffled])]
        buckets, rows = band[members], np.flatnonzero(~is_train)
        places = np.searchsorted(buckets, band[rows])
        for _ in range(TRIED_PER_BUCKET):
            is_open = ~found[rows] & (places < len(members))
            is_open[is_open] = buckets[places[is_open]] == band[rows[is_open]]
            rows, places = rows[is_open], places[is_open]
            for start in range(0, len(rows), PAIRS_AT_ONCE):
                part = slice(start, start + PAIRS_AT_ONCE)
                pair = prints.trigrams[rows[part]], prints.trigrams[members[places[part]]]
                found[rows[part]] = jaccard(*pair) >= similarity
            places = places + 1
    return found
