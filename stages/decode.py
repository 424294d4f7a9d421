"""Summarise the test split."""

from pathlib import Path

from m2ts.console import progress, run_stage
from m2ts.decoding.predict import SEARCH, predict_together
from m2ts.features.prepared import Features
from m2ts.model.folder import ModelFolder
from m2ts.params import DecodeParams, DeviceParams
from m2ts.pipeline.stage import planned
from m2ts.runtime.inference import for_inference
from m2ts.runtime.processes import join_group
from m2ts.store import read_columns, write_json, write_lines


def main(build: Path, model: Path, out: Path, split: str = "test") -> None:
    with planned("decode") as plan:
        params, features = DecodeParams.of(plan.params), Features.under(build)
        with join_group(DeviceParams.read(), "stages.decode") as group:
            folder = ModelFolder.open(model)
            network = for_inference(folder.load(), group.device, params.precision)
            examples = features.examples(folder)
            rows = features.rows(split)
            with progress("Decoding", len(rows)) as advance:
                found = predict_together(group, network, examples, rows, params, advance)
            if group.writes:
                ids = read_columns(features.tokens, "id")["id"].take(rows).to_pylist()
                lines = (f"{key}\t{' '.join(words)}" for key, words in zip(ids, found, strict=True))
                write_lines(out, lines)
                write_json(model / SEARCH, {"decode": params.model_dump()})


if __name__ == "__main__":
    run_stage(main)
