"""Prepared functions held as flat arrays, from which batches are cut."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pyarrow as pa
import torch

from m2ts.features.batch import HINT_MARKS, Batch, Code, Hints, Summaries, Trees
from m2ts.features.pieces import Speller
from m2ts.features.powers import dense
from m2ts.features.prompts import Prompter
from m2ts.nn.packing import Packing
from m2ts.ragged import Ragged
from m2ts.runtime.device import to_device
from m2ts.vocabulary import BOS, EOS, PAD, UNK, Lexicon, Vocabularies


@dataclass(frozen=True)
class Forest:
    labels: Ragged  # rows of `vectors`
    vectors: np.ndarray
    powers: list[Ragged]


@dataclass(frozen=True)
class Examples:
    words: list[str]
    code_ids: np.ndarray  # each word's place in the code vocabulary
    columns: dict[str, Ragged]  # code and identifiers; any summary, hints, marks and pieces
    forest: Forest | None  # None for a model that reads no trees
    prompter: Prompter | None  # None for a model that has no adviser

    @classmethod
    def of(
        cls,
        chunks: Iterable[Mapping[str, pa.Array]],
        vocabularies: Vocabularies,
        forest: Forest | None,
        speller: Speller | None,
    ) -> Self:
        lexicon = Lexicon(vocabularies.summary)
        parts: dict[str, list[Ragged]] = {}
        for chunk in chunks:
            for name, lists in chunk.items():
                is_words = pa.types.is_string(lists.type.value_type)
                parts.setdefault(name, []).append(
                    Ragged.from_words(lists, lexicon.__getitem__)
                    if is_words
                    else Ragged.from_arrow(lists)
                )
        known = Lexicon(vocabularies.code)
        code_ids = np.array([known.get(word, UNK) for word in lexicon])
        columns = {name: Ragged.concat(parts.pop(name)) for name in list(parts)}
        words = list(lexicon)
        prompter = Prompter(columns, speller.words(words)) if speller else None
        return cls(words, code_ids, columns, forest, prompter)

    def by_length(self, rows: np.ndarray) -> np.ndarray:
        """Ordered by the length of the input that costs most."""
        lengths = (self.prompter or self.columns["code"]).lengths_of(rows)
        return rows[np.argsort(lengths, stable=True)]

    def summary_of(self, row: int) -> list[str]:
        return [self.words[word] for word in self.columns["summary"][np.array([row])].values]

    def batch(
        self,
        rows: np.ndarray,
        device: torch.device,
        dtype: torch.dtype,
        max_summary: int = 0,
        unhinted: np.ndarray | None = None,
    ) -> Batch:
        """The tensors of some rows, with their summaries if `max_summary` is given."""
        unhinted = np.zeros(len(rows), bool) if unhinted is None else unhinted
        return Batch(
            self._code(rows, device),
            self._trees(self.forest, rows, device, dtype) if self.forest else None,
            self._hints(rows, device, unhinted) if "hints" in self.columns else None,
            self.prompter(rows, device, unhinted) if self.prompter else None,
            self._summaries(rows, device, max_summary) if max_summary else None,
        )

    def _code(self, rows: np.ndarray, device: torch.device) -> Code:
        subtokens = self.columns["code"][rows]
        packing = Packing.of(subtokens.lengths, device)
        words = subtokens.padded(packing.width)
        wholes = self.columns["identifiers"][rows].padded(packing.width)
        wholes[wholes == words] = PAD
        return Code(packing, *(to_device(a, device) for a in (self.code_ids[words], words, wholes)))

    @staticmethod
    def _trees(forest: Forest, rows: np.ndarray, device: torch.device, dtype: torch.dtype) -> Trees:
        labels = forest.labels[rows]
        packing = Packing.of(labels.lengths, device)
        vectors = forest.vectors[labels.padded(packing.width)]
        powers = [dense(power[rows], packing.width) for power in forest.powers]
        send = partial(to_device, device=device)
        return Trees(packing, send(vectors).to(dtype), [send(power).to(dtype) for power in powers])

    def _hints(self, rows: np.ndarray, device: torch.device, unhinted: np.ndarray) -> Hints:
        limits = np.where(unhinted, 1, self.columns["hints"].lengths_of(rows))
        packing = Packing.of(limits, device)
        words, marks = (
            self.columns[c].heads(rows, limits).padded(packing.width) for c in ("hints", "marks")
        )
        facts = np.unravel_index(marks * ~unhinted[:, None], tuple(HINT_MARKS.values()))
        return Hints(packing, to_device(words, device), to_device(np.stack(facts, -1), device))

    def _summaries(self, rows: np.ndarray, device: torch.device, max_summary: int) -> Summaries:
        summary = self.columns["summary"].heads(rows, max_summary + 1)
        has_end = summary.lengths <= max_summary  # one that is cut must not teach stopping there
        packing = Packing.of(summary.lengths + has_end, device)
        targets = summary.padded(packing.width)
        inputs = np.concatenate([np.full((len(rows), 1), BOS), targets[:, :-1]], axis=1)
        targets[has_end, summary.lengths[has_end]] = EOS
        return Summaries(packing, to_device(inputs, device), to_device(targets, device))
