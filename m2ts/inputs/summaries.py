"""The words that a model learns to write."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from m2ts.inputs.input import CUT, Encoded, Input
from m2ts.params import Count, Section, Sections
from m2ts.ragged import Ragged
from m2ts.syntax.subtokens import summary_words
from m2ts.vocabulary import BOS, EOS, SUMMARY

if TYPE_CHECKING:
    from torch import Tensor

    from m2ts.corpus.parsed import Rows
    from m2ts.inputs.batch import Columns, Examples
    from m2ts.nn.packing import Packing


class SummaryLimit(Section):
    section, free = "subtokens", ("max_summary",)
    max_summary: Count


class Targets(NamedTuple):
    packing: Packing
    inputs: Tensor  # [B, T] BOS, then the words
    words: Tensor  # [B, T] the words, then EOS


class Summaries(Input[Targets]):
    name, stage = SUMMARY, "subtokens"
    sections: ClassVar[Sections] = (SummaryLimit,)
    vocabularies = {"words": SUMMARY}
    is_copyable = True
    is_prose: ClassVar[bool] = False  # its words have their letter case and punctuation

    @property
    def limit(self) -> int:
        return self.settings[SummaryLimit].max_summary

    def encode(self, rows: Rows) -> Encoded:
        words = [summary_words(summary) for summary in rows.labelled().summaries]
        return {"words": words, CUT: [len(summary) > self.limit for summary in words]}

    def lengths(self, columns: Columns) -> np.ndarray:
        """How many predictions the loss sums over."""
        return np.minimum(columns.lengths, self.limit) + 1

    def numbers(self, columns: Columns) -> Ragged:
        """Each summary as the decoder would write it, uncut."""
        return columns.words("words")

    def numbered(self, words: list[str], examples: Examples) -> list[list[int]]:
        """Each as the decoder would write it within a sentence, or nothing if it cannot."""
        return [[examples.numbers[word]] if word in examples.numbers else [] for word in words]

    def spell(self, numbers: Iterable[int], lexicon: list[str]) -> list[str]:
        return [lexicon[number] for number in numbers]

    def texts(self, columns: Columns) -> list[list[str]]:
        """The words of each, as they are scored."""
        summaries, lexicon = self.numbers(columns), columns.examples.lexicon
        rows = np.split(summaries.values, summaries.offsets[1:-1])
        return [summary_words(" ".join(self.spell(row.tolist(), lexicon))) for row in rows]

    def collate(self, columns: Columns) -> Targets:
        summaries = self.numbers(columns).cropped(self.limit + 1)
        packing = columns.packing(self.lengths(columns))
        words = summaries.padded(packing.width)
        inputs = np.pad(words[:, :-1], [(0, 0), (1, 0)], constant_values=BOS)
        has_end = summaries.lengths <= self.limit  # one that is cut must not teach stopping there
        words[has_end, summaries.lengths[has_end]] = EOS
        return Targets(packing, columns.tensor(inputs), columns.tensor(words))
