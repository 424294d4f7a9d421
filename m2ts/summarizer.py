"""A trained model, pointed at any code."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from m2ts.corpus.extract import rows_of
from m2ts.corpus.rows import Pair, Row
from m2ts.decoding.predict import SEARCH, predict
from m2ts.decoding.prose import as_prose
from m2ts.errors import M2TSError
from m2ts.features.examples import Examples, Forest
from m2ts.features.node_vectors import NodeEmbedder
from m2ts.features.pieces import Speller
from m2ts.features.powers import adjacency_powers
from m2ts.features.tokens import split_code
from m2ts.features.trees import parse_trees
from m2ts.model.folder import ADVISER, BERT, RETRIEVAL, ModelFolder
from m2ts.parallel import chunked
from m2ts.params import DecodeParams, Precision, read_yaml
from m2ts.presets import preset
from m2ts.ragged import Ragged
from m2ts.retrieval.hints import HINTS, Retriever, no_hints
from m2ts.runtime.device import pick_device
from m2ts.runtime.inference import for_inference
from m2ts.syntax.languages import GRAMMARS
from m2ts.vocabulary import Lexicon

# Enough to sort into batches of even length; fewer with an adviser, so that results keep coming.
ROWS_AT_ONCE, ADVISED_ROWS_AT_ONCE = 2048, 192


@dataclass(frozen=True)
class Summary:
    """The summary of one function, or the error that prevented it."""

    text: str | None = None  # as prose
    words: tuple[str, ...] = ()  # as the model wrote them
    confidence: float = 0.0  # the geometric mean of the words' probabilities
    error: str | None = None

    def __str__(self) -> str:
        return self.text or ""


class Summarizer:
    def __init__(self, folder: ModelFolder, search: DecodeParams) -> None:
        self.folder, self.search = folder, search
        self._model = for_inference(folder.load(), pick_device(), search.precision)
        self._embed = NodeEmbedder(folder.parts[BERT], folder.recipe.embed)
        self._speller = Speller(folder.parts[ADVISER]) if folder.recipe.adviser.model else None

    @classmethod
    def load(
        cls, path: str | PathLike[str] = "build/model", *, precision: Precision | None = None
    ) -> Self:
        """Open a model folder. It decodes as its `decode` stage did, unless given a precision."""
        folder = ModelFolder.open(Path(path))
        saved = folder.path / SEARCH
        values = read_yaml(saved) if saved.exists() else preset("quick")
        if isinstance(search := values.get("decode"), dict):
            search.setdefault("splices", 0)  # format 1 has no such key
            if precision:
                search["precision"] = precision
        return cls(folder, DecodeParams.of(values))

    @property
    def languages(self) -> list[str]:
        return self.folder.languages

    def summarize(self, sources: Iterable[str], language: str | None = None) -> list[Summary]:
        """A summary for each source, which is the text of one function.

        With no `language`, each source's is told from its text.
        """
        if isinstance(sources, str):
            raise TypeError("sources must be a list of functions, not one string")
        if language is not None and language.lower() not in GRAMMARS:
            raise M2TSError(f"language must be java or python, not {language!r}")
        pairs = (
            Pair("", "", None, code, language=language and language.lower()) for code in sources
        )
        rows = (row for pair in pairs for row in rows_of(pair))
        return [summary for _, summary in self.summarize_rows(rows)]

    def summarize_rows(self, rows: Iterable[Row]) -> Iterator[tuple[Row, Summary]]:
        """Each row with its summary, in order, holding only a chunk of them at a time."""
        at_once = ADVISED_ROWS_AT_ONCE if self._speller else ROWS_AT_ONCE
        for chunk in chunked(rows, at_once, lambda _: 1):
            errors = [row.error or self._unknown_language(row) for row in chunk]
            usable = [row for row, error in zip(chunk, errors, strict=True) if not error]
            summaries = iter(self._summaries(usable) if usable else [])
            for row, error in zip(chunk, errors, strict=True):
                yield row, Summary(error=error) if error else next(summaries)

    def _unknown_language(self, row: Row) -> str | None:
        if row.language in self.languages:
            return None
        return f"the model was not trained on {row.language.capitalize()}"

    def _summaries(self, rows: Sequence[Row]) -> list[Summary]:
        recipe, code = self.folder.recipe, [row.code or "" for row in rows]
        tokens = split_code(code, recipe.subtokens.max_code)
        columns = {name: tokens[name] for name in ("code", "identifiers")}
        if recipe.retrieval.neighbours:
            columns |= self._hints(code, [row.name or "" for row in rows])
        if self._speller:
            columns["pieces"] = self._speller.code(code, recipe.adviser.max_code)
        trees = parse_trees(code, [row.language for row in rows], recipe.parse)
        forest = self._forest(trees) if recipe.model.ast else None
        examples = Examples.of([columns], self.folder.vocabularies, forest, self._speller)
        parsed = np.flatnonzero(trees["error"].is_null())
        predictions = predict(self._model, examples, parsed, self.search)
        summaries = [Summary(error=error) for error in trees["error"].to_pylist()]
        for row, (words, confidence) in predictions.items():
            summaries[row] = Summary(as_prose(words, code[row]), tuple(words), confidence)
        return summaries

    def _forest(self, trees: dict[str, pa.Array]) -> Forest:
        distinct = Lexicon([])
        labels = Ragged.from_words(trees["labels"], distinct.__getitem__)
        parents, scales = Ragged.from_arrow(trees["parents"]), self.folder.recipe.msa.scales
        return Forest(labels, self._embed(list(distinct)), adjacency_powers(parents, scales))

    def _hints(self, code: list[str], names: list[str]) -> dict[str, pa.Array]:
        if self._retriever is None:
            return no_hints(len(code))
        wanted, outsiders = self.folder.recipe.retrieval.neighbours, np.full(len(code), -1)
        found = self._retriever.look_up(code, names, wanted, outsiders)
        return {name: found[name] for name in HINTS.names}

    @cached_property
    def _retriever(self) -> Retriever | None:
        part = self.folder.parts.get(RETRIEVAL)
        return Retriever.read(part) if part else None
