"""Read one source into Parquet."""

from pathlib import Path

from m2ts.console import run_stage, say
from m2ts.corpus.ingest import ingest
from m2ts.corpus.params import SourceParams
from m2ts.pipeline.stage import planned


def main(out: Path, also: str | None = None) -> None:
    with planned(f"ingest-also@{also}" if also else "ingest") as plan:
        params = SourceParams.of(plan.params)
        say(f"read {ingest(params.path, params, out):,} functions from {params.path}")


if __name__ == "__main__":
    run_stage(main)
