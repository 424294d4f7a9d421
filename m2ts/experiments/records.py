"""Which experiment is which row of which suite. Each says so in its commit message."""

from collections.abc import Mapping

import numpy as np
from pydantic import BaseModel, ValidationError

from m2ts.console import say
from m2ts.errors import M2TSError
from m2ts.experiments.basis import Basis
from m2ts.experiments.runs import Run
from m2ts.experiments.suite import Suite, overridden
from m2ts.params import PARAMS, read_yaml
from m2ts.tools import git

SuiteRuns = tuple[Suite, dict[str, list[Run]]]


class Record(BaseModel):
    suite: Suite
    row: str
    seed: int
    bases: dict[str, Basis]  # of all the suite's rows, as they stood when this one ran

    @property
    def key(self) -> str:
        return self.bases[self.row].key

    @property
    def experiment(self) -> str:
        return f"{self.suite.name}-{self.row}-seed{self.seed}-{self.key}"


def all_records() -> dict[str, Record]:
    """By commit, oldest first."""
    listing = git(
        "for-each-ref", "--sort=committerdate", "--format=%(objectname) %(subject)", "refs/exps"
    )
    records = {}
    for commit, _, message in (line.partition(" ") for line in listing.split("\n")):
        try:
            records[commit] = Record.model_validate_json(message)
        except ValidationError:
            continue  # an experiment of the user's own
    return records


def recorded_runs(suite: Suite, bases: Mapping[str, Basis]) -> dict[tuple[str, int], Run]:
    """By row and seed. Runs of other params, code or data are not among them."""
    runs: dict[tuple[str, int], Run] = {}
    for commit, record in reversed(all_records().items()):
        place, basis = (record.row, record.seed), bases.get(record.row)
        is_wanted = record.suite.name == suite.name and basis and record.key == basis.key
        if is_wanted and (place not in runs or runs[place].fault):
            runs[place] = Run(commit, f"{suite.name}/{record.row}")
    return runs


def suite_runs(suite: Suite, bases: Mapping[str, Basis]) -> SuiteRuns:
    """The seeds of each row whose results are still there."""
    rows: dict[str, list[Run]] = {row: [] for row in suite.rows}
    for (row, seed), run in sorted(recorded_runs(suite, bases).items()):
        if run.fault:
            say(f"left out seed {seed} of {run.name}, whose results are not in DVC's cache")
        else:
            rows[row].append(run)
    return suite, {row: runs for row, runs in rows.items() if runs}


def suite_names() -> list[str]:
    return list(dict.fromkeys(record.suite.name for record in all_records().values()))


def current_runs(name: str) -> SuiteRuns:
    """A suite as it ran on the workspace's data, params and code, or on the most like them."""
    records = (record for record in reversed(all_records().values()) if record.suite.name == name)
    editions: list[Record] = []
    for record in records:
        if all(record.bases != other.bases for other in editions):
            editions.append(record)
    # Of equals, max takes the first, which is the newest.
    chosen = max(editions, key=_likeness) if len(editions) > 1 else editions[0]
    return suite_runs(chosen.suite, chosen.bases)


def _likeness(record: Record) -> list[float]:
    """For each part of a basis, the share of the rows for which the workspace has the same."""
    params, same = read_yaml(PARAMS), []
    for row, then in record.bases.items():
        try:
            now = Basis.as_far_as_known(overridden(params, record.suite.rows[row]))
        except M2TSError:  # the row no longer fits the params
            return []
        same.append(np.equal(then, now))
    return np.mean(same, axis=0).tolist()
