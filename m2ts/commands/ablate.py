from collections.abc import Sequence

from m2ts.experiments.ablate import ablate
from m2ts.experiments.suite import Suite
from m2ts.experiments.tables import suite_tables
from m2ts.pipeline.pin import check_release
from m2ts.scoring.scorer import Scorer


def run(name: str, seeds: int, rows: Sequence[str], scorer: Scorer) -> None:
    check_release()
    suite, runs = ablate(Suite.named(name), seeds, rows)
    for table in suite_tables(suite, runs, scorer):
        print()
        table.show()
