"""Parse each function into a tree."""

from pathlib import Path

from m2ts.console import run_stage
from m2ts.corpus.ledger import check_rejects
from m2ts.features.trees import write_trees
from m2ts.params import ParseParams, RejectParams
from m2ts.pipeline.stage import planned
from m2ts.store import read_columns


def main(pairs: Path, out: Path) -> None:
    with planned("parse") as plan:
        params, limit = ParseParams.of(plan.params), RejectParams.of(plan.params).max_rejects
        write_trees(pairs, params, out)
        errors = read_columns(out, "error")["error"]
        check_rejects(str(pairs), errors.drop_null().to_pylist(), len(errors), limit)


if __name__ == "__main__":
    run_stage(main)
