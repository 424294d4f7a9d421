"""Compute each tree's normalised adjacency powers, if the model reads those."""

from pathlib import Path

from m2ts.console import run_stage
from m2ts.inputs.build import build_stage
from m2ts.pipeline.stage import planned


def main(build: Path) -> None:
    with planned("powers") as plan:
        build_stage("powers", plan.kinds, plan.params, build)


if __name__ == "__main__":
    run_stage(main)
