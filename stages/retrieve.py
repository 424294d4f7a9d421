"""Find each function's nearest training functions."""

from pathlib import Path

from m2ts.console import run_stage
from m2ts.params import RetrievalParams
from m2ts.pipeline.stage import planned
from m2ts.retrieval.neighbours import write_neighbours


def main(pairs: Path, out: Path) -> None:
    with planned("retrieve") as plan:
        write_neighbours(pairs, RetrievalParams.of(plan.params).neighbours, out)


if __name__ == "__main__":
    run_stage(main)
