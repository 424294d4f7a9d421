"""The words that a model learns to write."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from m2ts.inputs.input import CUT, Encoded, Input
from m2ts.params import Count, Section
from m2ts.syntax.subtokens import summary_words
from m2ts.vocabulary import BOS, EOS, SUMMARY

if TYPE_CHECKING:
    from torch import Tensor

    from m2ts.corpus.parsed import Rows
    from m2ts.inputs.batch import Columns
    from m2ts.nn.packing import Packing


class SummaryLimit(Section):
    section, free = "subtokens", ("max_summary",)
    max_summary: Count


class Targets(NamedTuple):
    packing: Packing
    inputs: Tensor  # [B, T] BOS, then the words
    words: Tensor  # [B, T] the words, then EOS


class Summaries(Input[Targets]):
    name, stage, sections = SUMMARY, "subtokens", (SummaryLimit,)
    vocabularies = {"words": SUMMARY}
    is_copyable = True

    @property
    def limit(self) -> int:
        return self.settings[SummaryLimit].max_summary

    def encode(self, rows: Rows) -> Encoded:
        words = [summary_words(summary) for summary in rows.labelled().summaries]
        return {"words": words, CUT: [len(summary) > self.limit for summary in words]}

    def lengths(self, columns: Columns) -> np.ndarray:
        """How many predictions the loss sums over."""
        return np.minimum(columns.lengths, self.limit) + 1

    def texts(self, columns: Columns) -> list[list[str]]:
        """The words of each, uncut."""
        summaries, lexicon = columns.words("words"), columns.examples.lexicon
        rows = np.split(summaries.values, summaries.offsets[1:-1])
        return [[lexicon[word] for word in summary] for summary in rows]

    def collate(self, columns: Columns) -> Targets:
        summaries = columns.words("words").cropped(self.limit + 1)
        packing = columns.packing(self.lengths(columns))
        words = summaries.padded(packing.width)
        inputs = np.pad(words[:, :-1], [(0, 0), (1, 0)], constant_values=BOS)
        has_end = summaries.lengths <= self.limit  # one that is cut must not teach stopping there
        words[has_end, summaries.lengths[has_end]] = EOS
        return Targets(packing, columns.tensor(inputs), columns.tensor(words))
