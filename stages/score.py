"""Score the test split's summaries, beside those of the floors."""

import shutil
from pathlib import Path

from m2ts.console import print_table, run_stage
from m2ts.pipeline.stage import check_params_are_planned, planned
from m2ts.scoring.metrics import METRICS, measure, scores
from m2ts.scoring.results import FLOORS, collect_results
from m2ts.store import write_json, write_table

EXAMPLES = 5


def main(build: Path, metrics: Path) -> None:
    with planned("score"):
        results = collect_results(
            build / "split/pairs.parquet",
            build / "neighbours/neighbours.parquet",
            build / "predictions.tsv",
        )
        systems = [results[column].to_pylist() for column in ("prediction", *FLOORS)]
        model, *floors = map(scores, measure(systems, results["reference"].to_pylist()))
    check_params_are_planned()
    write_table(build / "results.parquet", results)
    write_json(metrics / "scores.json", model | {"floors": dict(zip(FLOORS, floors, strict=True))})
    for name in ("loss.tsv", "training.json"):
        shutil.copyfile(build / name, metrics / name)

    print_table(
        [f"{len(results):,} test rows", "Model", *FLOORS.values()],
        ([key, *(METRICS[key].format(s[key]) for s in (model, *floors))] for key in model),
    )
    for row in results.take(list(range(0, len(results), -(-len(results) // EXAMPLES)))).to_pylist():
        print(f"\n{row['name']}\n  model:     {row['prediction']}\n  reference: {row['reference']}")


if __name__ == "__main__":
    run_stage(main)
