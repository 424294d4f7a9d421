"""Account for every row that was read."""

import json
from pathlib import Path

import pyarrow as pa

from m2ts.console import run_stage, say
from m2ts.corpus.audit import audit
from m2ts.inputs.build import FACTS, INPUT_STAGES, PARSED
from m2ts.pipeline.stage import planned
from m2ts.store import read_columns, write_json, write_lines


def main(build: Path, metrics: Path) -> None:
    with planned("audit"):
        by_stage = (
            read_columns(build / stage / "rejects.parquet") for stage in ("split", "parsed")
        )
        rejects, out = pa.concat_tables(by_stage), build / "rejects.jsonl"
        rows = (row for batch in rejects.to_batches(10_000) for row in batch.to_pylist())
        write_lines(out, (json.dumps(row, ensure_ascii=False) for row in rows))
        of_inputs = [build / stage / FACTS for stage in INPUT_STAGES]
        write_json(metrics, audit(build / "split", build / PARSED, rejects, of_inputs))
    say(f"{len(rejects):,} rows were left out; {out} says why")


if __name__ == "__main__":
    run_stage(main)
