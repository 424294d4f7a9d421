"""Gathering the runs into one page."""

import json
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from string import Template
from typing import Any

from m2ts.errors import M2TSError
from m2ts.experiments.records import SuiteRuns, current_runs, suite_names
from m2ts.experiments.runs import RESULTS, WORKSPACE, Run, corpus_note
from m2ts.experiments.suite import Suite
from m2ts.experiments.tables import suite_tables
from m2ts.report.analysis import audit_table, band_tables, examples, examples_table
from m2ts.report.exports import EXPORTS
from m2ts.scoring.results import FLOORS
from m2ts.scoring.scorer import Scorer
from m2ts.scoring.table import Table

ASSETS = Path(__file__).parent


def write_report(out: Path, scorer: Scorer) -> None:
    suites = _suites()
    # The analyses cover the test set that the most runs share.
    first_seeds = [runs[0] for _, rows in suites for runs in rows.values()]
    alike = max(
        ([r for r in first_seeds if r.has_test_set_of(run)] for run in first_seeds), key=len
    )
    anchor, corpus = alike[0], corpus_note(alike)
    systems = {run.name: run.summaries("prediction", anchor.held_out) for run in alike}
    systems |= {label: anchor.column(column) for column, label in FLOORS.items()}
    found = examples(anchor, systems)
    folder = out.with_name(f"{out.stem}-tables")
    written = set()

    def exported(table: Table) -> dict[str, Any]:
        files = {suffix: export(table) for suffix, export in EXPORTS.items()}
        for suffix, text in files.items():
            path = folder / f"{table.name}.{suffix}"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8", newline="")
        written.add(table.name)
        return table._asdict() | {"notes": table.footer, "files": files}

    exported(examples_table(found, systems, corpus))
    data = {
        "suites": [
            {
                "title": suite.title,
                "tables": list(map(exported, suite_tables(suite, rows, scorer))),
                "curves": {row: runs[0].curve.to_dict("list") for row, runs in rows.items()},
            }
            for suite, rows in suites
        ],
        "bands": list(map(exported, band_tables(anchor, systems, corpus, scorer))),
        "audit": exported(audit_table(anchor)),
        "corpus": anchor.provenance.corpus,
        "systems": list(systems),
        "testRows": len(anchor.results),
        "scales": max(run.provenance.params.get("msa", {}).get("scales", 1) for run in alike),
        "examples": found,
    }
    out.write_text(_page(data), encoding="utf-8", newline="")
    _remove_tables(folder, keep=written)


def _suites() -> list[SuiteRuns]:
    """The workspace's run, as a suite of one row, and then those that have results."""
    suites = [(suite, rows) for suite, rows in map(current_runs, suite_names()) if rows]
    if Path(RESULTS).is_file():
        own = Suite(name=WORKSPACE, title="Workspace", baseline=WORKSPACE, rows={WORKSPACE: {}})
        suites.insert(0, (own, {WORKSPACE: [Run(WORKSPACE)]}))
    if not suites:
        raise M2TSError("there is nothing to report; run `dvc repro` or `m2ts ablate` first")
    return suites


def _remove_tables(folder: Path, keep: set[str]) -> None:
    """An earlier report's tables, which are there in every format, would pass for this one's."""
    for name in {path.stem for path in folder.iterdir()} - keep:
        files = [folder / f"{name}.{suffix}" for suffix in EXPORTS]
        if all(file.is_file() for file in files):
            for file in files:
                file.unlink()


def _page(data: dict[str, Any]) -> str:
    page, style, script = (
        (ASSETS / f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    )
    return Template(page).substitute(
        style=style,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),  # so no tag can open
    )
