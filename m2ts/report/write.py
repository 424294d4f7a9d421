"""Gathering the runs into one page."""

import json
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from string import Template
from typing import Any

from m2ts.errors import M2TSError
from m2ts.experiments.records import latest_suites
from m2ts.experiments.runs import RESULTS, WORKSPACE, Run
from m2ts.experiments.suite import Suite
from m2ts.experiments.tables import Table, suite_tables
from m2ts.params import ScaleParams
from m2ts.report.analysis import audit_table, band_tables, examples, examples_table
from m2ts.report.exports import EXPORTS
from m2ts.scoring.results import FLOORS

ASSETS = Path(__file__).parent


def write_report(out: Path, *, with_meteor: bool) -> None:
    suites = list(latest_suites().values())
    if Path(RESULTS).is_file():
        own = Suite(name=WORKSPACE, title="Workspace", baseline=WORKSPACE, rows={WORKSPACE: {}})
        suites.insert(0, (own, {WORKSPACE: [Run(WORKSPACE)]}))
    if not suites:
        raise M2TSError("there is nothing to report; run `dvc repro` or `m2ts ablate` first")

    # The analyses cover the test set that the most runs share.
    first_seeds = [runs[0] for _, rows in suites for runs in rows.values()]
    alike = max(([r for r in first_seeds if _same_rows(r, run)] for run in first_seeds), key=len)
    anchor = alike[0]
    systems = {run.name: run.texts("prediction").texts for run in alike}
    systems |= {label: anchor.texts(column).texts for column, label in FLOORS.items()}
    found = examples(anchor, systems)

    def exported(table: Table) -> dict[str, Any]:
        files = {suffix: export(table) for suffix, export in EXPORTS.items()}
        for suffix, text in files.items():
            path = out.with_name(f"{out.stem}-tables") / f"{table.name}.{suffix}"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8", newline="")
        return table._asdict() | {"files": files}

    exported(examples_table(found, systems))
    data = {
        "suites": [
            {
                "title": suite.title,
                "tables": list(map(exported, suite_tables(suite, rows, with_meteor=with_meteor))),
                "curves": {row: runs[0].curve.to_dict("list") for row, runs in rows.items()},
            }
            for suite, rows in suites
        ],
        "bands": list(map(exported, band_tables(anchor, systems))),
        "audit": exported(audit_table(anchor)),
        "systems": list(systems),
        "testRows": len(anchor.results),
        "scales": max(ScaleParams.of(run.params).scales for run in alike),
        "examples": found,
    }
    out.write_text(_page(data), encoding="utf-8", newline="")


def _same_rows(first: Run, second: Run) -> bool:
    return first.results[["id", "reference"]].equals(second.results[["id", "reference"]])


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
