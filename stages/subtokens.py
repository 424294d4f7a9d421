"""Split summaries into words and, if the model reads them, code into subtokens."""

from pathlib import Path

from m2ts.console import run_stage
from m2ts.inputs.build import build_stage
from m2ts.pipeline.stage import planned


def main(build: Path) -> None:
    with planned("subtokens") as plan:
        build_stage("subtokens", plan.kinds, plan.params, build)


if __name__ == "__main__":
    run_stage(main)
