"""A function's code as the baselines that do not copy read it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from m2ts.inputs.limits import CodeLimit
from m2ts.inputs.sequence import SequenceInput
from m2ts.syntax.literals import subtokens_without_literals
from m2ts.syntax.subtokens import CODE_TOKEN, subtokens

if TYPE_CHECKING:
    from m2ts.corpus.parsed import Rows


class LexerTokens(SequenceInput):
    """Unsplit, and in their own letter case."""

    name, stage, sections = "code", "subtokens", (CodeLimit,)

    @property
    def limit(self) -> int:
        return self.settings[CodeLimit].max_code

    def sequences(self, rows: Rows) -> Iterable[Iterable[str]]:
        return map(CODE_TOKEN.findall, rows.code)


class PlaceholderTokens(LexerTokens):
    """Subtokens, with a placeholder for each string, number and truth value."""

    def sequences(self, rows: Rows) -> Iterable[Iterable[str]]:
        return map(subtokens_without_literals, rows.code)


class NameWords(LexerTokens):
    """Subtokens, without punctuation."""

    stage = "inputs"  # beside the nodes that share their vocabulary

    def sequences(self, rows: Rows) -> Iterable[Iterable[str]]:
        return (filter(str.isalnum, subtokens(code)) for code in rows.code)
