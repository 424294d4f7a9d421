"""Compute each tree's normalised adjacency powers."""

from pathlib import Path

from m2ts.console import run_stage
from m2ts.features.powers import write_powers
from m2ts.params import ScaleParams
from m2ts.pipeline.stage import planned


def main(trees: Path, out: Path) -> None:
    with planned("powers") as plan:
        write_powers(trees, ScaleParams.of(plan.params).scales, out)


if __name__ == "__main__":
    run_stage(main)
