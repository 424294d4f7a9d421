"""Give each distinct node label its frozen vector."""

from pathlib import Path

from m2ts.console import run_stage, say
from m2ts.features.node_vectors import write_label_vectors
from m2ts.params import EmbedParams
from m2ts.pipeline.stage import planned
from m2ts.runtime.device import tune_process
from m2ts.runtime.pretrained import save_bert


def main(trees: Path, out: Path) -> None:
    with planned("embed") as plan:
        tune_process()
        params = EmbedParams.of(plan.params)
        save_bert(params, out / "bert")
        say(f"embedded {write_label_vectors(trees, params, out):,} node labels")


if __name__ == "__main__":
    run_stage(main)
