"""Choosing the functions that it is harmless to document. It needs no model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from m2ts.corpus.rows import UNDOCUMENTED, Entry, Row, SourceFile
from m2ts.documenting import java_rules, python_rules
from m2ts.documenting.locations import is_installed, package_around, reason_in_location
from m2ts.documenting.reasons import Place, Reason, Verdicts
from m2ts.documenting.selection import Selection, on_disk
from m2ts.syntax.generated import is_generated

JUDGES = {"java": java_rules.judge, "python": python_rules.judge}

Reader = Callable[[Sequence[str]], Iterable[Entry]]


class Review(NamedTuple):
    """A file's undocumented functions."""

    file: SourceFile
    wanted: dict[int, Row]  # by their place among all of its functions
    left: list[tuple[Row, Reason]]


class _Found(NamedTuple):
    file: SourceFile
    path: Path  # with its links followed
    undocumented: dict[int, Row]  # of those selected
    reason: Reason | None  # to leave them all


def survey(selection: Selection, read: Reader, *, public_only: bool) -> Iterator[Review]:
    """A file that is not selected still counts for what it does with the others' functions."""
    files = list(_files(selection, read))
    reasons: dict[Path, dict[Place, Reason | None]] = {}
    for language, judge in JUDGES.items():
        own = [found for found in files if found.file.language == language]
        asked = {f.path: {*map(_place, f.undocumented.values())} for f in own if not f.reason}
        if asked := {path: places for path, places in asked.items() if places}:
            program = {f.path: f.file.content for f in own if f.reason is not Reason.INSTALLED}
            program |= _packages_around(selection.paths, read) if language == "python" else {}
            verdicts = judge(program, asked, public_only=public_only)
            reasons |= {path: _by_place(verdicts[path]) for path in asked}
    return (_review(found, reasons.get(found.path, {})) for found in files)


def _files(selection: Selection, read: Reader) -> Iterator[_Found]:
    """Each file once, however many of the paths lead to it."""
    seen = set()
    for named in selection.paths:
        for entry in read([named]):
            file = on_disk(entry, named, "--check, --diff and --write take")
            path = Path(file.path).resolve()
            reason = reason_in_location(Path(file.path), Path(named))
            if (path, reason) not in seen:
                seen.add((path, reason))
                rows = selection.rows(file, named).items()
                undocumented = {n: row for n, row in rows if row.no_summary == UNDOCUMENTED}
                if undocumented and not reason and is_generated(file.content):
                    reason = Reason.GENERATED
                yield _Found(file, path, undocumented, reason)


def _packages_around(paths: Sequence[str], read: Reader) -> dict[Path, bytes]:
    """The files of each of the user's Python packages that a path is only a part of."""
    packages = {package_around(Path(named)) for named in paths}
    own = sorted(str(package) for package in packages if package and not is_installed(package))
    files = (file for file in read(own) if isinstance(file, SourceFile))
    return {Path(file.path).resolve(): file.content for file in files if file.language == "python"}


def _review(found: _Found, reasons: dict[Place, Reason | None]) -> Review:
    review = Review(found.file, {}, [])
    for number, row in found.undocumented.items():
        # A row with an error stays, for whoever takes it to report.
        if why := found.reason or (None if row.error else reasons.get(_place(row), Reason.BROKEN)):
            review.left.append((row, why))
        else:
            review.wanted[number] = row
    return review


def _place(row: Row) -> Place:
    return row.line or 0, row.name or ""


def _by_place(verdicts: Verdicts) -> dict[Place, Reason | None]:
    # Overloads on one line share a place, and a reason to leave one holds for all.
    return dict(verdicts) | {place: reason for place, reason in verdicts if reason}
