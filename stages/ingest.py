"""Read one source into Parquet."""

from pathlib import Path

from m2ts.console import run_stage, say
from m2ts.corpus.ingest import ingest
from m2ts.params import DataParams


def main(out: Path, also: str | None = None) -> None:
    params = DataParams.read()
    location = params.also[also] if also else params.path
    say(f"read {ingest(location, params, out):,} functions from {location}")


if __name__ == "__main__":
    run_stage(main)
