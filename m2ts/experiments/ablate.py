"""Running a suite's rows as DVC experiments."""

import json
from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path

from m2ts.console import say
from m2ts.corpus.params import FurtherParams
from m2ts.errors import M2TSError
from m2ts.experiments.basis import Basis
from m2ts.experiments.records import Record, SuiteRuns, recorded_runs, suite_runs
from m2ts.experiments.suite import Overrides, Suite, overridden
from m2ts.params import PARAMS, Params, flattened, read_yaml
from m2ts.tools import dvc, git

PATH_PARAMS = ("data.path", "train.init_from", "embed.model", "lm.model", "lm_fusion.model")


def ablate(suite: Suite, seeds: int, rows: Sequence[str]) -> SuiteRuns:
    if unknown := [row for row in rows if row not in suite.rows]:
        raise M2TSError(f"{suite.name} has no row {unknown[0]}; it has {', '.join(suite.rows)}")
    params = read_yaml(PARAMS)
    wanted = {row: overridden(params, suite.rows[row]) for row in suite.rows}
    bases = {row: Basis.of(values) for row, values in wanted.items()}
    recorded = recorded_runs(suite, bases)
    for offset in range(seeds):
        for row in dict.fromkeys(rows or suite.rows):
            values = wanted[row]
            seed = values["train"]["seed"] + offset
            record = Record(suite=suite, row=row, seed=seed, bases=bases)
            if (run := recorded.get((row, seed))) and not run.fault:
                say(f"{record.experiment} has already finished")
                continue
            say(f"running {record.experiment}")
            _run(record, _reachable_files(values) | {"train.seed": seed})
    return suite_runs(suite, bases)


def _run(record: Record, extras: Overrides) -> None:
    arguments = ["--name", _free_name(record.experiment), "--message", record.model_dump_json()]
    for key, value in (record.suite.rows[record.row] | extras).items():
        arguments.append(f"--set-param=++{key}={json.dumps(value, ensure_ascii=False)}")
    # --temp leaves the workspace alone, so no row inherits another's overrides.
    dvc("exp", "run", "--temp", *arguments)


def _free_name(name: str) -> str:
    """An experiment outlives its results, and DVC refuses a second of its name."""
    taken = git("for-each-ref", "--format=%(refname:lstrip=-1)", "refs/exps").split()
    names = chain([name], (f"{name}-{number}" for number in count(2)))
    return next(name for name in names if name not in taken)


def _reachable_files(params: Params) -> Overrides:
    """An experiment's folder holds only what git tracks; anything else needs its absolute path."""
    sources = {key: value for key, value in flattened(params).items() if key in PATH_PARAMS}
    sources |= {f"data.also.{name}": path for name, path in FurtherParams.of(params).also.items()}
    return {
        key: str(Path(location).resolve())
        for key, location in sources.items()
        if location and _is_relative_path(location) and not _is_tracked(location)
    }


def _is_relative_path(location: str) -> bool:
    return Path(location).exists() and not Path(location).is_absolute()


def _is_tracked(location: str) -> bool:
    if not Path(location).resolve().is_relative_to(Path.cwd()):
        return False
    return bool(git("ls-files", "--", location)) and not git("ls-files", "--others", "--", location)
