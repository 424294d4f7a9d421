"""Train the model, carrying on from a checkpoint of the same params, data and code."""

import os
from pathlib import Path

from m2ts.console import run_stage, say
from m2ts.features.prepared import Features
from m2ts.model.folder import Recipe
from m2ts.params import PARAMS, DeviceParams, TrainParams, read_yaml
from m2ts.pipeline.digests import digest
from m2ts.pipeline.stage import planned
from m2ts.runtime.processes import join_group
from m2ts.scoring.meteor import has_java
from m2ts.store import write_json, write_lines
from m2ts.training.checkpoints import Checkpoints
from m2ts.training.loop import fit
from m2ts.training.start import starting_point
from m2ts.training.trainer import Trainer


def main(build: Path, out: Path) -> None:
    with join_group(DeviceParams.read(), "stages.train") as group:
        if group.writes and not has_java():
            say("java is not on PATH, so the scores will lack METEOR")
        with planned("train") as plan:
            recipe, features = Recipe.of(plan.params), Features.under(build)
            sharing = {"accumulate": read_yaml(PARAMS)["train"]["accumulate"]}
            params = TrainParams.of({"train": plan.params["train"] | sharing})
            train, valid = features.rows("train"), features.rows("valid")
            folder, model = starting_point(features, train, recipe, params, out)
            # Outside the outs, which DVC deletes, and outside an experiment's temporary folder.
            home = Path(os.environ.get("DVC_ROOT", "."), ".checkpoints")
            checkpoints = Checkpoints(home / digest(plan, vars(features).values()))
            examples = features.examples(folder)
            trainer = Trainer(model, examples, params, recipe.subtokens.max_summary, group)
            run = fit(trainer, train, valid, checkpoints)
        if group.writes:
            folder.write(run.best, features.parts(recipe))
            write_lines(build / "loss.tsv", run.curve_lines())
            write_json(build / "training.json", run.facts(len(train)))
            checkpoints.discard()


if __name__ == "__main__":
    run_stage(main)
