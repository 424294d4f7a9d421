"""Build whichever other inputs the model reads."""

from pathlib import Path

from m2ts.console import run_stage
from m2ts.inputs.build import build_stage
from m2ts.pipeline.stage import planned


def main(build: Path) -> None:
    with planned("inputs") as plan:
        build_stage("inputs", plan.kinds, plan.params, build)


if __name__ == "__main__":
    run_stage(main)
