"""For a language model: a function, then its header again where documentation would follow."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from m2ts.inputs.input import CUT, Encoded
from m2ts.inputs.retrieved_examples import RetrievedExamples, shown_examples
from m2ts.inputs.sequence import Ids
from m2ts.inputs.subwords import LMSource, Tokenizing
from m2ts.params import Count
from m2ts.ragged import Ragged
from m2ts.runtime.pretrained import save_language_model
from m2ts.syntax.headers import header_of
from m2ts.syntax.languages import LINE_COMMENT
from m2ts.syntax.spacing import as_typed

if TYPE_CHECKING:
    from m2ts.corpus.parsed import Rows
    from m2ts.inputs.batch import Columns

# What follows the code. A Javadoc comment there would be taken for the next method's, so Java's is
# a page of the generated documentation.
OPENINGS = {
    "python": '\n\n\n# The same function, with its docstring:\n{header}\n    """',
    "java": "\n\nMethod Detail\n\n### {name}\n\n`{header}`\n",
}
CUT_MARK = "\n    ..."
CHARACTERS_PER_SUBWORD = 16  # at most, so that no more of a long function is tokenised
LONGEST_NAME = 100  # characters


class DocPromptParams(LMSource):
    free = ("max_code", "context")
    max_code: Count
    context: bool


class DocPrompt(Tokenizing):
    name, sections = "lm", (DocPromptParams,)
    is_costly, in_threads = True, False

    def fit(self, train: Sequence[Rows]) -> None:
        save_language_model(self.settings[LMSource].model, "lm.model", self.folder)

    def spellings(self) -> list[str]:
        """Of every subword, with any space that it opens with."""
        [anchor, *_], size = self.subwords(["a"])[0], self.tokenizer.get_vocab_size()
        skipped = len(self.tokenizer.decode([anchor]))  # some decoders strip a text's first space
        pairs = self.tokenizer.decode_batch([[anchor, subword] for subword in range(size)])
        return [text[skipped:] for text in pairs]

    def encode(self, rows: Rows) -> Encoded:
        code, is_cut = zip(*self._cropped(rows.code), strict=True)
        return {"subwords": self.subwords(self._prompts(rows, code)), CUT: is_cut}

    def lengths(self, columns: Columns) -> np.ndarray:
        return sum((part.lengths for part in self._parts(columns)), np.array(0))

    def collate(self, columns: Columns) -> Ids:
        packing = columns.packing(self.lengths(columns))
        grid = np.zeros((packing.rows, packing.width), np.int64)
        filled = np.zeros(packing.rows, int)
        for part in self._parts(columns):
            grid[part.owners, filled[part.owners] + part.places] = part.values
            filled += part.lengths
        return Ids(packing, columns.tensor(grid))

    def _parts(self, columns: Columns) -> Iterator[Ragged]:
        rows = len(columns.rows)
        yield Ragged.of(np.tile(self._start, rows), np.full(rows, len(self._start)))
        if retrieved := columns.of(RetrievedExamples):
            yield shown_examples(retrieved)
        yield columns["subwords"]

    @cached_property
    def _start(self) -> np.ndarray:
        """The marks that the tokenizer puts before a text."""
        encoding = self.tokenizer.encode("a")
        return np.array(encoding.ids[: encoding.special_tokens_mask.index(0)], int)

    def _cropped(self, functions: list[str]) -> Iterator[tuple[str, bool]]:
        most, code = self.settings[DocPromptParams].max_code, list(map(as_typed, functions))
        heads = self.subwords(text[: most * CHARACTERS_PER_SUBWORD] for text in code)
        for text, head in zip(code, heads, strict=True):
            is_cut = len(head) > most or len(text) > most * CHARACTERS_PER_SUBWORD
            yield _whole_lines(self.tokenizer.decode(head[:most])) if is_cut else text, is_cut

    def _prompts(self, rows: Rows, code: Sequence[str]) -> Iterator[str]:
        has_context = self.settings[DocPromptParams].context
        for text, whole, name, language, context in zip(
            code, rows.code, rows.names, rows.languages, rows.contexts, strict=True
        ):
            place = f"{LINE_COMMENT[language]} In {context}:\n" if has_context and context else ""
            names = {"name": name[:LONGEST_NAME], "header": header_of(whole, language)}
            yield place + text + OPENINGS[language].format(**names)


def _whole_lines(text: str) -> str:
    lines = text.rpartition("\n")[0]
    return (lines if 2 * len(lines) > len(text) else text) + CUT_MARK
