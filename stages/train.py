"""Train the model, carrying on from a checkpoint of the same params, data and code."""

import os
from pathlib import Path
from typing import Any

from m2ts.console import run_stage, say
from m2ts.errors import M2TSError
from m2ts.features.prepared import Features
from m2ts.model.folder import Recipe
from m2ts.params import PARAMS, DeviceParams, TrainParams, read_yaml
from m2ts.scoring.meteor import has_java
from m2ts.store import write_lines
from m2ts.team import join_team
from m2ts.training.checkpoints import Checkpoints, digest, loaded_code
from m2ts.training.loop import fit
from m2ts.training.start import starting_point
from m2ts.training.trainer import Trainer


def settings() -> tuple[Recipe, TrainParams, dict[str, Any]]:
    values = read_yaml(PARAMS)
    recipe, params = Recipe.of(values), TrainParams.of(values)
    # Accumulating more must not cost a run that has just run out of memory its checkpoint.
    return recipe, params, recipe.as_dict() | {"train": params.model_dump(exclude={"accumulate"})}


def main(build: Path, out: Path, curve: Path) -> None:
    recipe, params, values = settings()
    features, code = Features.under(build), loaded_code()
    definition = digest(values, code)
    with join_team(DeviceParams.read(), "stages.train") as team:
        if team.writes and not has_java():
            say("java is not on PATH, so the scores will lack METEOR")
        train, valid = features.rows("train"), features.rows("valid")
        folder, model = starting_point(features, train, recipe, params, out)
        inputs = [*vars(features).values(), *([Path(params.init_from)] if params.init_from else [])]
        # Outside the outs, which DVC deletes, and outside an experiment's temporary folder.
        home = Path(os.environ.get("DVC_ROOT", "."), ".checkpoints")
        checkpoints = Checkpoints(home / digest(definition, inputs))
        examples = features.examples(folder)
        trainer = Trainer(model, examples, params, recipe.subtokens.max_summary, team)
        run = fit(trainer, train, valid, checkpoints)
        if digest(settings()[2], code) != definition:
            raise M2TSError("params or code changed during training, so its result is not recorded")
        if team.writes:
            folder.write(run.best, features.parts(recipe))
            write_lines(curve, run.curve_lines())
            checkpoints.discard()


if __name__ == "__main__":
    run_stage(main)
