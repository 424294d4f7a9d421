"""An untrained model in float64, with a few functions to run it on."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import torch
from support import make_llama, pairs, tiny_params

from m2ts.features.examples import Examples, Forest
from m2ts.features.pieces import Speller
from m2ts.features.powers import adjacency_powers
from m2ts.features.tokens import WORDS, split_code
from m2ts.features.trees import parse_trees
from m2ts.model.adviser import Adviser
from m2ts.model.folder import Recipe
from m2ts.model.network import M2TS, Sizes
from m2ts.ragged import Ragged
from m2ts.retrieval.hints import Retriever
from m2ts.retrieval.index import Index, count_terms
from m2ts.runtime.pretrained import save_llama
from m2ts.syntax.languages import language_of_code
from m2ts.syntax.subtokens import summary_words
from m2ts.vocabulary import SPECIALS, Lexicon, Vocabularies

CPU = torch.device("cpu")
NODE_WIDTH = 12
VARIANTS = {
    "quick": {},
    "paper": {"model.copying": False},
    "gru": {"model.decoder": "gru"},
    "code only": {"model.ast": False},
    "relative": {"model.ast": False, "model.relative_positions": 4},
    "retrieval": {"retrieval.neighbours": 2},
    "adviser": {"adviser.model": "tiny", "retrieval.neighbours": 2},
    "adviser alone": {"adviser.model": "tiny", "model.copying": False, "model.decoder": "gru"},
}
SCRATCH = TemporaryDirectory()


@cache
def saved_llama():
    folder = Path(SCRATCH.name)
    save_llama(str(make_llama(folder / "source")), folder / "saved")
    return folder / "saved"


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
        speller = Speller(saved_llama()) if recipe.adviser.model else None
        if speller:
            columns["pieces"] = speller.code(code, recipe.adviser.max_code)
        trees = parse_trees(code, list(map(language_of_code, code)), recipe.parse)
        self.parents = Ragged.from_arrow(trees["parents"])
        labels = Ragged.from_words(trees["labels"], Lexicon([]).__getitem__)
        vectors = np.random.default_rng(0).normal(size=(labels.values.max() + 1, NODE_WIDTH))
        forest = Forest(labels, vectors, adjacency_powers(self.parents, recipe.msa.scales))
        vocabularies = Vocabularies([*SPECIALS, "(", ")", "return", "apple"], [*SPECIALS, *known])
        forest = forest if recipe.model.ast else None
        self.examples = Examples.of([columns], vocabularies, forest, speller)
        torch.manual_seed(0)
        sizes = Sizes(len(vocabularies.code), len(vocabularies.summary), NODE_WIDTH)
        adviser = Adviser(saved_llama(), 2, recipe.model.d_model) if speller else None
        self.model = M2TS(recipe.model, recipe.msa, sizes, wanted > 0, adviser).double().eval()
        for name, weight in self.model.named_parameters():
            if name.endswith((".up", "trust.weight")):  # these start at zero, and would hide faults
                weight.data.normal_(std=0.2)

    def batch(self, *rows, device=CPU, dtype=torch.float64):
        return self.examples.batch(np.array(rows), device, dtype, max_summary=50)
