"""Text in a pretrained language model's own subwords, in which identifiers and case survive."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from tokenizers import Tokenizer

from m2ts.inputs.input import CUT, Encoded, Input
from m2ts.inputs.summaries import Summaries
from m2ts.params import Section, Sections
from m2ts.ragged import Ragged
from m2ts.runtime.pretrained import TOKENIZER, opened, save_tokenizer
from m2ts.syntax.typeset import as_written
from m2ts.vocabulary import SPECIALS

if TYPE_CHECKING:
    from m2ts.corpus.parsed import Rows
    from m2ts.inputs.batch import Columns, Examples

# A search has its own special ids, so a decoder numbers the subwords from here.
FIRST_SUBWORD = len(SPECIALS)
COMMENT_END = re.compile(r'"""|\*/|\n')


class LMSource(Section):
    section = "lm"
    model: str


class Tokenizing(Input[Any]):
    sections: ClassVar[Sections] = (LMSource,)
    in_threads = True

    def pretrained(self) -> list[str]:
        return [self.settings[LMSource].model]

    def fit(self, train: Sequence[Rows]) -> None:
        with opened(self.settings[LMSource].model, "lm.model") as source:
            save_tokenizer(source.load("AutoTokenizer"), self.folder)

    def subwords(self, texts: Iterable[str]) -> list[list[int]]:
        encodings = self.tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
        return [encoding.ids for encoding in encodings]

    @cached_property
    def tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self.folder / TOKENIZER))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # code that spells one is still code
        return tokenizer


class SubwordSummaries(Tokenizing, Summaries):
    stage, vocabularies = "inputs", {}
    is_copyable, is_prose = False, True

    def encode(self, rows: Rows) -> Encoded:
        subwords = self.subwords(map(as_written, rows.labelled().summaries, rows.code))
        return {"subwords": subwords, CUT: [len(summary) > self.limit for summary in subwords]}

    def numbers(self, columns: Columns) -> Ragged:
        subwords = columns["subwords"]
        return Ragged(subwords.values + FIRST_SUBWORD, subwords.offsets)

    def numbered(self, words: list[str], examples: Examples) -> list[list[int]]:
        subwords = self.subwords(f" {word}" for word in words)
        return [[FIRST_SUBWORD + subword for subword in own] for own in subwords]

    def spell(self, numbers: Iterable[int], lexicon: list[str]) -> list[str]:
        text = self.tokenizer.decode([number - FIRST_SUBWORD for number in numbers])
        return COMMENT_END.split(text)[0].split()
