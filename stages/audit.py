"""Account for every row that was read."""

import json
from pathlib import Path

from m2ts.console import run_stage, say
from m2ts.corpus.audit import all_rejects, audit
from m2ts.params import ParseParams, SubtokenParams
from m2ts.pipeline.stage import planned
from m2ts.store import write_json, write_lines


def main(split: Path, subtokens: Path, trees: Path, rejects: Path, metrics: Path) -> None:
    with planned("audit") as plan:
        limits = SubtokenParams.of(plan.params), ParseParams.of(plan.params)
        rejected = all_rejects(split, trees)
        rows = (row for batch in rejected.to_batches(10_000) for row in batch.to_pylist())
        write_lines(rejects, (json.dumps(row, ensure_ascii=False) for row in rows))
        write_json(metrics, audit(split, subtokens, trees, rejected, limits))
        say(f"{len(rejected):,} rows were left out; {rejects} says why")


if __name__ == "__main__":
    run_stage(main)
