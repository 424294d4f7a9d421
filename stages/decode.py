"""Summarise the test split, and calibrate confidence on the validation rows."""

from pathlib import Path

import numpy as np

from m2ts.console import progress, run_stage
from m2ts.decoding.confidence import CalibrationParams, Case, calibrate
from m2ts.decoding.grounding import Source
from m2ts.decoding.params import DecodeParams
from m2ts.decoding.predict import predict_together
from m2ts.folder import SEARCH, ModelFolder
from m2ts.inputs.batch import Examples
from m2ts.inputs.build import column_of, read_features, rows_of
from m2ts.models.stored import load_model
from m2ts.pipeline.stage import planned
from m2ts.ragged import even_sample
from m2ts.runtime.inference import for_inference
from m2ts.runtime.params import DeviceParams
from m2ts.runtime.processes import join_group
from m2ts.store import write_json, write_lines


def main(build: Path, model: Path, out: Path, split: str = "test") -> None:
    with join_group(DeviceParams.read(), "stages.decode") as group, planned("decode") as plan:
        params, rows = DecodeParams.of(plan.params), rows_of(split, build)
        config, inputs, network = load_model(ModelFolder.open(model))
        network = for_inference(network, group.device, params.precision)
        examples = Examples(inputs, read_features(config.sources, build))
        most = CalibrationParams.of(plan.params).calibration_rows
        valid = even_sample(rows_of("valid", build), most)
        both = np.concatenate([rows, valid])
        texts = (column_of(name, both, build) for name in ("name", "code"))
        sources = dict(zip(both.tolist(), map(Source, *texts), strict=True))
        with progress("Decoding", len(both)) as advance:
            found, checked = (
                predict_together(group, network, examples, own, params, sources, advance)
                for own in (rows, valid)
            )
        if group.writes:
            by_id = zip(column_of("id", rows, build), found, strict=True)
            write_lines(out, (f"{key}\t{' '.join(one.words)}" for key, one in by_id))
            cases = [Case(one, sources[row]) for row, one in zip(valid, checked, strict=True)]
            calibration = calibrate(cases, column_of("summary", valid, build))
            write_json(model / SEARCH, {"decode": params.model_dump(), "calibration": calibration})


if __name__ == "__main__":
    run_stage(main)
