"""A lean towards a function's own words, where a small model would fall back on stock phrases."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from m2ts.inputs.batch import Examples
from m2ts.inputs.summaries import Summaries
from m2ts.ragged import Ragged, padded_width
from m2ts.syntax.keywords import telling_words

IN_NAME, IN_CODE = 2.0, 1.0  # how much a word is wanted
UNWANTED = {"docstring": -5.0}  # a language model's prompt has it
SHORTEST_WORD, CODE_READ = 3, 700  # characters


class Source(NamedTuple):
    name: str
    code: str


def hints(
    sources: Sequence[Source], target: Summaries, examples: Examples
) -> tuple[np.ndarray, np.ndarray]:
    """The words that are wanted of each function, as a decoder numbers them, and their worths."""
    rows = [_worths(source, target, examples) for source in sources]
    words = Ragged.of(np.array([word for row in rows for word in row]), np.array([*map(len, rows)]))
    worths = np.zeros((len(rows), padded_width(1 + words.lengths.max())), np.float32)
    worths[words.owners, words.places] = [worth for row in rows for worth in row.values()]
    return words.padded(worths.shape[1]), worths


def _worths(source: Source, target: Summaries, examples: Examples) -> dict[int, float]:
    by_word = UNWANTED | dict.fromkeys(telling_words(source.code[:CODE_READ]), IN_CODE)
    by_word |= dict.fromkeys(telling_words(source.name[:CODE_READ]), IN_NAME)
    words = sorted(
        (word for word in by_word if len(word) >= SHORTEST_WORD), key=by_word.__getitem__
    )
    plain, plural = (target.numbered([w + end for w in words], examples) for end in ("", "s"))
    return {
        number: by_word[word]
        for word, own, of_plural in zip(words, plain, plural, strict=True)
        for number in own[:1] + of_plural * (len(of_plural) == 1)
    }
