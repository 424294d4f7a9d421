"""Find the nearest training function of each test row, whose summary is a floor."""

from pathlib import Path

from m2ts.console import run_stage
from m2ts.pipeline.stage import planned
from m2ts.retrieval.floor import write_nearest


def main(parsed: Path, out: Path) -> None:
    with planned("retrieve"):
        write_nearest(parsed, out)


if __name__ == "__main__":
    run_stage(main)
