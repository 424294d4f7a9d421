"""Parse each function into its whole tree. The rows that parse are those of every system."""

from pathlib import Path

from m2ts.console import run_stage
from m2ts.corpus.params import RejectParams
from m2ts.corpus.parse import write_parsed
from m2ts.corpus.rejects import check_rejects
from m2ts.pipeline.stage import planned
from m2ts.store import count_rows
from m2ts.syntax.params import ParseParams


def main(pairs: Path, out: Path) -> None:
    with planned("parse") as plan:
        errors = write_parsed(pairs, ParseParams.of(plan.params), out)
    check_rejects(str(pairs), errors, count_rows(pairs), RejectParams.of(plan.params).max_rejects)


if __name__ == "__main__":
    run_stage(main)
