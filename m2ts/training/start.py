"""The model that training starts from: a new one, or one to fine-tune."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from m2ts.errors import M2TSError
from m2ts.features.prepared import Features
from m2ts.model.folder import ModelFolder, Recipe
from m2ts.model.network import M2TS
from m2ts.params import TrainParams
from m2ts.store import read_columns
from m2ts.vocabulary import Vocabularies

# Params that the weights do not depend on.
FREE_TO_CHANGE = (
    "subtokens.",
    "parse.max_nodes",
    "embed.precision",
    "adviser.max_code",
    "model.dropout",
)


def starting_point(
    features: Features, rows: np.ndarray, recipe: Recipe, params: TrainParams, out: Path
) -> tuple[ModelFolder, M2TS]:
    """The folder that is to be written, and its model in float32."""
    of_each_row = read_columns(features.tokens, "language")["language"]
    languages = set(of_each_row.take(rows).unique().to_pylist())
    torch.manual_seed(params.seed)
    if params.init_from is None:
        vocabularies = Vocabularies.read(features.subtokens / "vocabulary.json")
        folder = ModelFolder(out, recipe, vocabularies, sorted(languages))
        return folder, recipe.build(vocabularies, features.parts(recipe))
    if Path(params.init_from).resolve() == out.resolve():
        raise M2TSError(f"train.init_from is {out}, which training replaces; name a copy of it")
    base = ModelFolder.open(Path(params.init_from))
    _check_fit(base.recipe, recipe)
    folder = ModelFolder(out, recipe, base.vocabularies, sorted(languages.union(base.languages)))
    return folder, replace(base, recipe=recipe).load()


def _check_fit(base: Recipe, wanted: Recipe) -> None:
    for section, values in base.as_dict().items():
        for key, value in values.items():
            is_free = f"{section}.{key}".startswith(FREE_TO_CHANGE)
            if not is_free and value != wanted.as_dict()[section][key]:
                raise M2TSError(f"{section}.{key} must be {value}, as in train.init_from's model")
