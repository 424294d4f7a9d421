"""Reading the outs of the stages before `train`."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow.compute as pc

from m2ts.errors import M2TSError
from m2ts.features.examples import Examples, Forest
from m2ts.features.pieces import Speller
from m2ts.features.powers import read_powers
from m2ts.model.folder import ADVISER, BERT, RETRIEVAL, SEEN, ModelFolder, Recipe
from m2ts.ragged import Ragged
from m2ts.store import read_batches, read_columns
from m2ts.vocabulary import Lexicon


@dataclass(frozen=True)
class Features:
    subtokens: Path
    trees: Path
    nodes: Path
    powers: Path
    neighbours: Path
    pieces: Path
    seen: Path

    @classmethod
    def under(cls, build: Path) -> Self:
        names = (
            "subtokens",
            "trees.parquet",
            "nodes",
            "powers",
            "neighbours",
            "pieces",
            "split/seen",
        )
        return cls(*(build / name for name in names))

    @property
    def tokens(self) -> Path:
        return self.subtokens / "tokens.parquet"

    def parts(self, recipe: Recipe) -> dict[str, Path]:
        """What a model folder of this recipe has to keep a copy of."""
        parts = {BERT: self.nodes / BERT, SEEN: self.seen}
        if recipe.retrieval.neighbours:
            parts[RETRIEVAL] = self.neighbours / RETRIEVAL
        if recipe.adviser.model:
            parts[ADVISER] = self.pieces / ADVISER
        return parts

    def rows(self, split: str) -> np.ndarray:
        """The rows of a split that have a tree."""
        tokens = read_columns(self.tokens, "id", "split")
        trees = read_columns(self.trees, "id", "error")
        if not tokens["id"].equals(trees["id"]):
            raise M2TSError(f"{self.tokens} and {self.trees} hold different rows; run `dvc repro`")
        rows = np.flatnonzero(pc.and_(pc.equal(tokens["split"], split), pc.is_null(trees["error"])))
        if not len(rows):
            raise M2TSError(f"no {split} row could be parsed")
        return rows

    def examples(self, folder: ModelFolder) -> Examples:
        """Every row, as the model of `folder` reads it."""
        recipe = folder.recipe
        batches = read_batches(self.tokens, "code", "identifiers", "summary")
        if recipe.retrieval.neighbours:
            hints = read_batches(self.neighbours / "neighbours.parquet", "hints", "marks")
            batches = chain(batches, hints)
        speller = Speller(self.pieces / ADVISER) if recipe.adviser.model else None
        if speller:
            batches = chain(batches, read_batches(self.pieces / "pieces.parquet"))
        chunks = (dict(zip(batch.schema.names, batch.columns, strict=True)) for batch in batches)
        forest = self._forest(recipe.msa.scales) if recipe.model.ast else None
        return Examples.of(chunks, folder.vocabularies, forest, speller)

    def _forest(self, scales: int) -> Forest:
        row_of = Lexicon(read_columns(self.nodes / "labels.parquet")["label"].to_pylist())
        batches = read_batches(self.trees, "labels")
        labels = Ragged.concat(
            [Ragged.from_words(b["labels"], row_of.__getitem__) for b in batches]
        )
        vectors = np.asarray(np.load(self.nodes / "vectors.npy", mmap_mode="r"))
        return Forest(labels, vectors, read_powers(self.powers, scales))
