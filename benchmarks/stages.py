"""The stages before training, as DVC runs them."""

import os
import shlex
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import javalang

from benchmarks.corpus import usable_rows, write_variations
from benchmarks.measure import run_python, seconds
from m2ts.params import PARAMS, read_yaml
from m2ts.presets import preset, write_params
from m2ts.store import read_arrays, read_json
from m2ts.syntax.javalang_trees import FAILURES

TIMED = ("plan", "ingest", "split", "parse", "subtokens", "powers")
OTHERS = ("embed", "inputs", "audit", "retrieve", "train")
BERT_BASE_BYTES = 768 * 2


def run(data: str, count: int, start_training: bool) -> dict[str, Any]:
    rows = usable_rows(data)
    sample = [row.code for row in rows[:: len(rows) // 4000 + 1]]

    def parse_with_javalang() -> None:
        for code in sample:
            with suppress(*FAILURES):
                javalang.parse.parse_member_signature(code)

    baseline = len(sample) / seconds(parse_with_javalang)
    stages = read_yaml(Path("dvc.yaml"))["stages"]
    os.environ["DVC_STAGE"] = "any"  # so that each takes its plan, and makes none
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_variations(rows, count, folder / "corpus")
        del rows
        params = preset("quick")
        params["data"] = {"path": "corpus"}
        params["embed"]["vectors"], params["train"]["max_steps"] = "random", 1
        write_params(Path(shutil.copy(PARAMS, folder)), params)
        shutil.copytree("stages", folder / "stages")
        costs = {
            stage: run_python(*shlex.split(stages[stage]["cmd"])[1:], cwd=folder)
            for stage in TIMED + OTHERS * start_training
        }
        rate = count / sum(costs[stage].seconds for stage in TIMED)
        figures = {"per_second": rate, "javalang_per_second": baseline, "ratio": rate / baseline}
        for stage, cost in costs.items():
            figures |= {f"{stage}_seconds": cost.seconds, f"{stage}_gb": cost.gigabytes}
        figures["powers_disk_gb"] = (
            sum(f.stat().st_size for f in folder.glob("build/powers/*/*.npy")) / 1e9
        )
        if start_training:
            labels = len(read_arrays(folder / "build/embed/bert")["vectors"])
            figures |= {"labels": labels, "bert_base_vectors_gb": labels * BERT_BASE_BYTES / 1e9}
            figures["kept_rows"] = sum(read_json(folder / "metrics/data.json")["kept"].values())
    return figures
