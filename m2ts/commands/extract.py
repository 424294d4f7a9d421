from collections.abc import Sequence
from itertools import chain

from m2ts.commands.inputs import Outcome, entries_at, print_json
from m2ts.corpus.extract import extract, with_unique_ids


def run(paths: Sequence[str]) -> None:
    outcome = Outcome(paths)
    for row in chain.from_iterable(with_unique_ids(extract(entries_at(paths)))):
        print_json(row.public())
        outcome.count(row, row.error)
    outcome.close()
