"""`summarize --check`, which must import nothing that a model needs."""

from collections import Counter

from m2ts.commands.counts import counted, say_left
from m2ts.commands.inputs import entries_at, place_of
from m2ts.console import say, visible
from m2ts.documenting.reasons import Reason
from m2ts.documenting.selection import Selection
from m2ts.documenting.survey import survey


def run(selection: Selection, *, public_only: bool) -> bool:
    """Whether all could be read, and nothing lacks documentation."""
    lacking = 0
    unread: set[str] = set()
    left: Counter[str] = Counter()
    for review in survey(selection, entries_at, public_only=public_only):
        adrift = [row for row, reason in review.left if reason is Reason.BROKEN]
        left.update(reason for _, reason in review.left if reason is not Reason.BROKEN)
        for row in [*review.wanted.values(), *adrift]:
            if row.error or row in adrift:
                say(f"cannot check {place_of(row)}: {row.error or Reason.BROKEN}")
                unread.add(row.path)
            else:
                print(visible(f"{place_of(row)}  {row.name}"), flush=True)
                lacking += 1
    say_left(left, "allowed")
    faults = (
        f", and {counted(len(unread), 'file')} that could not be read in full" if unread else ""
    )
    say(f"found {counted(lacking, 'function')} to document{faults}")
    return not lacking and not unread
