"""An untrained model in float64, with a few functions to run it on."""

import numpy as np
import pyarrow as pa
import torch
from support import pairs, tiny_params

from m2ts.features.examples import Examples, Forest
from m2ts.features.powers import adjacency_powers
from m2ts.features.tokens import WORDS, split_code
from m2ts.features.trees import parse_trees
from m2ts.features.vocabulary import SPECIALS, Lexicon, Vocabularies
from m2ts.model.folder import Recipe
from m2ts.model.network import M2TS, Sizes
from m2ts.ragged import Ragged
from m2ts.retrieval.hints import Retriever
from m2ts.retrieval.index import Index, count_terms
from m2ts.syntax.languages import language_of_code
from m2ts.syntax.subtokens import summary_words

CPU = torch.device("cpu")
NODE_WIDTH = 12
VARIANTS = {
    "quick": {},
    "paper": {"model.copying": False},
    "gru": {"model.decoder": "gru"},
    "code only": {"model.ast": False},
    "relative": {"model.ast": False, "model.relative_positions": 4},
    "retrieval": {"retrieval.neighbours": 2},
}


class Tiny:
    def __init__(self, settings=None, known=("the", "a", ".", "returns", "apple", "value")):
        self.recipe = recipe = Recipe.of(tiny_params(settings))
        rows = list(pairs(10))
        code, names = [row["code"] for row in rows], ["name"] * len(rows)
        summaries = pa.array([summary_words(row["summary"]) for row in rows], WORDS)
        tokens = split_code(code, recipe.subtokens.max_code)
        columns = {
            "code": tokens["code"],
            "identifiers": tokens["identifiers"],
            "summary": summaries,
        }
        if wanted := recipe.retrieval.neighbours:
            retriever = Retriever(Index.of(count_terms(code, names)), summaries)
            found = retriever.look_up(code, names, wanted, np.arange(len(rows)))
            columns |= {"hints": found["hints"], "marks": found["marks"]}
        trees = parse_trees(code, list(map(language_of_code, code)), recipe.parse)
        self.parents = Ragged.from_arrow(trees["parents"])
        labels = Ragged.from_words(trees["labels"], Lexicon([]).__getitem__)
        vectors = np.random.default_rng(0).normal(size=(labels.values.max() + 1, NODE_WIDTH))
        forest = Forest(labels, vectors, adjacency_powers(self.parents, recipe.msa.scales))
        vocabularies = Vocabularies([*SPECIALS, "(", ")", "return", "apple"], [*SPECIALS, *known])
        self.examples = Examples.of([columns], vocabularies, forest if recipe.model.ast else None)
        torch.manual_seed(0)
        sizes = Sizes(len(vocabularies.code), len(vocabularies.summary), NODE_WIDTH)
        self.model = M2TS(recipe.model, recipe.msa, sizes, wanted > 0).double().eval()

    def batch(self, *rows, device=CPU, dtype=torch.float64):
        return self.examples.batch(np.array(rows), device, dtype, max_summary=50)
