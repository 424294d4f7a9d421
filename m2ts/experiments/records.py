"""Which experiment is which row of which suite. Each says so in its commit message."""

from collections.abc import Mapping

from pydantic import BaseModel, ValidationError

from m2ts.experiments.runs import Run
from m2ts.experiments.suite import Suite
from m2ts.tools import git

SuiteRuns = tuple[Suite, dict[str, list[Run]]]


class Record(BaseModel):
    suite: Suite
    row: str
    seed: int
    keys: dict[str, str]  # for each of the suite's rows, a hash of its params, code and data

    @property
    def experiment(self) -> str:
        return f"{self.suite.name}-{self.row}-seed{self.seed}-{self.keys[self.row]}"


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


def suite_runs(suite: Suite, keys: Mapping[str, str]) -> SuiteRuns:
    """The finished seeds of each row. Runs of other params, code or data are not averaged in."""
    seeds: dict[str, dict[int, Run]] = {row: {} for row in suite.rows}
    for commit, record in all_records().items():
        if record.suite.name == suite.name and record.keys[record.row] == keys.get(record.row):
            seeds[record.row][record.seed] = Run(commit, f"{suite.name}/{record.row}")
    return suite, {row: [runs[s] for s in sorted(runs)] for row, runs in seeds.items() if runs}


def latest_suites() -> dict[str, SuiteRuns]:
    """Each suite as it was last run."""
    latest = {record.suite.name: record for record in all_records().values()}
    return {name: suite_runs(record.suite, record.keys) for name, record in latest.items()}
