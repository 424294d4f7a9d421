"""Give each distinct node label its frozen vector, if the model reads those."""

from pathlib import Path

from m2ts.console import run_stage
from m2ts.inputs.build import build_stage
from m2ts.pipeline.stage import planned
from m2ts.runtime.params import DeviceParams


def main(build: Path) -> None:
    DeviceParams.read().choose_kind()
    with planned("embed") as plan:
        build_stage("embed", plan.kinds, plan.params, build)


if __name__ == "__main__":
    run_stage(main)
