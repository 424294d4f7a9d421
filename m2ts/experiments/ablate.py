"""Running a suite's rows as DVC experiments."""

import json
from collections.abc import Sequence
from pathlib import Path

from m2ts.console import say
from m2ts.errors import M2TSError
from m2ts.experiments.records import Record, SuiteRuns, all_records, suite_runs
from m2ts.experiments.suite import Overrides, Suite, overridden
from m2ts.params import PARAMS, DataParams, TrainParams, read_yaml
from m2ts.pipeline.digests import digest
from m2ts.pipeline.plan import make_plan
from m2ts.tools import dvc, git


def ablate(suite: Suite, seeds: int, rows: Sequence[str]) -> SuiteRuns:
    if unknown := [row for row in rows if row not in suite.rows]:
        raise M2TSError(f"{suite.name} has no row {unknown[0]}; it has {', '.join(suite.rows)}")
    params = read_yaml(PARAMS)
    wanted = {row: overridden(params, suite.rows[row]) for row in suite.rows}
    keys = {row: digest(make_plan(values))[:8] for row, values in wanted.items()}
    finished = {record.experiment for record in all_records().values()}
    for offset in range(seeds):
        for row in rows or suite.rows:
            values = wanted[row]
            seed = TrainParams.of(values).seed + offset
            record = Record(suite=suite, row=row, seed=seed, keys=keys)
            if record.experiment in finished:
                say(f"{record.experiment} has already finished")
                continue
            say(f"running {record.experiment}")
            _run(record, _reachable_data(DataParams.of(values)) | {"train.seed": seed})
    return suite_runs(suite, keys)


def _run(record: Record, extras: Overrides) -> None:
    arguments = ["--name", record.experiment, "--message", record.model_dump_json()]
    for key, value in (record.suite.rows[record.row] | extras).items():
        arguments.append(f"--set-param={key}={json.dumps(value, ensure_ascii=False)}")
    # --temp leaves the workspace alone, so no row inherits another's overrides.
    dvc("exp", "run", "--temp", *arguments)


def _reachable_data(data: DataParams) -> Overrides:
    """An experiment's folder holds only what git tracks; anything else needs its absolute path."""
    sources = {"data.path": data.path} | {f"data.also.{k}": path for k, path in data.also.items()}
    return {
        key: str(Path(location).resolve())
        for key, location in sources.items()
        if "://" not in location and not Path(location).is_absolute() and not _is_tracked(location)
    }


def _is_tracked(location: str) -> bool:
    if not Path(location).resolve().is_relative_to(Path.cwd()):
        return False
    return bool(git("ls-files", "--", location)) and not git("ls-files", "--others", "--", location)
