"""What a fused language model reads before it writes: the code, then any nearest summary."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from tokenizers import Tokenizer

from m2ts.inputs.input import Encoded, Input
from m2ts.inputs.retrieved import RetrievedSummaries, nearest_summaries
from m2ts.params import Count, Section
from m2ts.ragged import Ragged
from m2ts.runtime.pretrained import TOKENIZER, save_language_model
from m2ts.syntax.spacing import close_up
from m2ts.syntax.subtokens import CODE_TOKEN
from m2ts.vocabulary import BOS, EOS, SPECIALS

if TYPE_CHECKING:
    from torch import Tensor

    from m2ts.corpus.parsed import Rows
    from m2ts.inputs.batch import Columns
    from m2ts.nn.packing import Packing

WORD_SUBWORDS = 4  # the most of a word that the language model reads
NO_SUBWORD = -1  # fills the rest
MARKS = {SPECIALS[BOS]: "//", SPECIALS[EOS]: "\n"}  # a summary is a comment under its code
CLOSING = frozenset(".,;:!?)]}'")


class PromptParams(Section):
    section, free = "lm_fusion", ("max_code",)
    model: str | None
    max_code: Count


class Prompt(NamedTuple):
    packing: Packing
    subwords: Tensor  # [B, P, WORD_SUBWORDS] the code's one at a time, then a summary's by word
    spellings: Tensor  # [words, WORD_SUBWORDS] for the whole lexicon


class LMPrompt(Input[Prompt]):
    name, sections = "lm", (PromptParams,)
    is_costly = joins_late = in_threads = True
    _spelt: tuple[list[str], np.ndarray] | None = None  # the last lexicon, and its spellings

    def pretrained(self) -> list[str]:
        return [str(self.settings[PromptParams].model)]

    def fit(self, train: Sequence[Rows]) -> None:
        save_language_model(self.pretrained()[0], "lm_fusion.model", self.folder)

    def encode(self, rows: Rows) -> Encoded:
        most, [line_end] = self.settings[PromptParams].max_code, self._subwords(["\n"])
        texts = [close_up(" ".join(CODE_TOKEN.findall(code)[:most])) for code in rows.code]
        return {"subwords": [subwords[:most] + line_end for subwords in self._subwords(texts)]}

    def lengths(self, columns: Columns) -> np.ndarray:
        return columns.lengths + _nearest(columns).lengths

    def collate(self, columns: Columns) -> Prompt:
        code, nearest = columns["subwords"], _nearest(columns)
        spellings = self._spellings(columns.examples.lexicon)
        packing = columns.packing(code.lengths + nearest.lengths)
        grid = np.full((len(code), packing.width, WORD_SUBWORDS), NO_SUBWORD)
        grid[code.owners, code.places, 0] = code.values
        after_code = code.lengths[nearest.owners] + nearest.places
        grid[nearest.owners, after_code] = spellings[nearest.values]
        return Prompt(packing, columns.tensor(grid), columns.tensor(spellings))

    def _spellings(self, lexicon: list[str]) -> np.ndarray:
        if self._spelt is None or self._spelt[0] is not lexicon:
            texts = [MARKS.get(word, word if word in CLOSING else f" {word}") for word in lexicon]
            filled = ([*own, *[NO_SUBWORD] * WORD_SUBWORDS] for own in self._subwords(texts))
            self._spelt = lexicon, np.array([own[:WORD_SUBWORDS] for own in filled])
        return self._spelt[1]

    def _subwords(self, texts: list[str]) -> list[list[int]]:
        encodings = self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        return [encoding.ids for encoding in encodings]

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer.from_file(str(self.folder / TOKENIZER))


def _nearest(columns: Columns) -> Ragged:
    if retrieved := columns.of(RetrievedSummaries):
        return nearest_summaries(retrieved)
    return Ragged.of(np.zeros(0, int), np.zeros(len(columns.rows), int))
