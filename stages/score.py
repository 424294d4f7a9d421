"""Score the test split's summaries, beside those of the floors."""

import shutil
from pathlib import Path

from m2ts.console import run_stage
from m2ts.errors import M2TSError
from m2ts.pipeline.stage import check_params_are_planned, planned
from m2ts.scoring.metrics import METRICS, scores, signatures
from m2ts.scoring.provenance import Provenance
from m2ts.scoring.results import FLOORS, collect_results
from m2ts.scoring.scorer import Scorer
from m2ts.scoring.table import Table, signature_notes
from m2ts.store import write_json, write_table

EXAMPLES = 5


def main(build: Path, metrics: Path) -> None:
    with planned("score"):
        provenance = Provenance.gather(build, metrics / "data.json")
        predictions = build / "predictions.tsv"
        results = collect_results(
            build / "split/pairs.parquet", build / "neighbours/neighbours.parquet", predictions
        )
        if len(results) != provenance.audit["kept"]["test"]:
            raise M2TSError(f"{predictions} is of another test set; run `dvc repro`")
        systems = [results[column].to_pylist() for column in ("prediction", *FLOORS)]
        model, *floors = map(scores, Scorer().measure(systems, results["reference"].to_pylist()))
    check_params_are_planned()
    write_table(build / "results.parquet", provenance.stamped_on(results))
    beside = {"floors": dict(zip(FLOORS, floors, strict=True)), "signatures": signatures(model)}
    write_json(metrics / "scores.json", model | beside)
    for name in ("loss.tsv", "training.json"):
        shutil.copyfile(build / name, metrics / name)

    rows = [[key, *(METRICS[key].format(s[key]) for s in (model, *floors))] for key in model]
    header = ["", "Model", *FLOORS.values()]
    notes = {"Corpus": provenance.corpus} | signature_notes(model)
    Table("scores", f"{len(results):,} test rows", header, rows, notes=notes).show()
    for row in results.take(list(range(0, len(results), -(-len(results) // EXAMPLES)))).to_pylist():
        print(f"\n{row['name']}\n  model:     {row['prediction']}\n  reference: {row['reference']}")


if __name__ == "__main__":
    run_stage(main)
