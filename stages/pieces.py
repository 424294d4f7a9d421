"""Fetch the adviser, if there is to be one, and cut each function into its pieces."""

from pathlib import Path

from m2ts.console import run_stage
from m2ts.params import AdviserParams
from m2ts.pipeline.stage import planned
from m2ts.store import write_json


def main(pairs: Path, out: Path) -> None:
    with planned("pieces") as plan:
        params = AdviserParams.of(plan.params)
        write_json(out / "source.json", {"model": params.model})
        if params.model:
            # These import torch, which would be all the cost of a run with no adviser.
            from m2ts.features.pieces import Speller, write_pieces
            from m2ts.runtime.pretrained import save_llama

            save_llama(params.model, out / "adviser")
            write_pieces(pairs, Speller(out / "adviser"), params.max_code, out / "pieces.parquet")


if __name__ == "__main__":
    run_stage(main)
