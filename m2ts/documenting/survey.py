"""Choosing the functions that it is harmless to document. It needs no model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from m2ts.corpus.extract import rows_of
from m2ts.corpus.rows import UNDOCUMENTED, Entry, Row, SourceFile
from m2ts.documenting import java_outline, java_rules, python_outline, python_rules
from m2ts.documenting.locations import is_installed, package_around, reason_in_location
from m2ts.documenting.reasons import Place, Reason, Verdicts
from m2ts.errors import M2TSError
from m2ts.syntax.generated import is_generated

Reader = Callable[[Sequence[str]], Iterable[Entry]]


class Review(NamedTuple):
    """A file's undocumented functions."""

    file: SourceFile
    wanted: dict[int, Row]  # by their place among all of its functions
    left: list[tuple[Row, Reason]]


def survey(paths: Sequence[str], read: Reader) -> Iterator[Review]:
    """Files are read twice: to learn what each does with the others' functions, then one by one."""
    reasons = _reasons_in_code(_program(paths, read))
    for file, reason in _files(paths, read):
        reason = reason or (Reason.GENERATED if is_generated(file.content) else None)
        review, by_place = Review(file, {}, []), reasons.get(Path(file.path).resolve(), {})
        for number, row in enumerate(rows_of(file)):
            if row.no_summary != UNDOCUMENTED:
                continue
            place = row.line or 0, row.name or ""
            # A row with an error stays, for whoever takes it to report.
            if why := reason or (None if row.error else by_place.get(place, Reason.BROKEN)):
                review.left.append((row, why))
            else:
                review.wanted[number] = row
        yield review


def _files(paths: Sequence[str], read: Reader) -> Iterator[tuple[SourceFile, Reason | None]]:
    """Each file once, with any reason that its location gives to leave it."""
    seen = set()
    for named in paths:
        for file in read([named]):
            if not isinstance(file, SourceFile) or not _is_on_disk(file, named):
                raise M2TSError(
                    f"--diff and --write take source files and folders, unlike {file.path}"
                )
            reason = reason_in_location(Path(file.path), Path(named))
            if (key := (Path(file.path).resolve(), reason)) not in seen:
                seen.add(key)
                yield file, reason


def _program(paths: Sequence[str], read: Reader) -> Iterator[SourceFile]:
    """The user's own files at the paths, and the rest of any Python package that they are in."""
    yield from (file for file, reason in _files(paths, read) if reason is not Reason.INSTALLED)
    packages = {package_around(Path(named)) for named in paths}
    own = sorted(str(package) for package in packages if package and not is_installed(package))
    yield from (file for file in read(own) if isinstance(file, SourceFile))


def _is_on_disk(file: SourceFile, named: str) -> bool:
    """As opposed to in an archive, at an address or on standard input."""
    return Path(named).is_dir() or Path(file.path).is_file()


def _reasons_in_code(files: Iterable[SourceFile]) -> dict[Path, dict[Place, Reason | None]]:
    java, python = {}, {}
    for file in files:
        path = Path(file.path).resolve()
        if file.language == "java":
            java[path] = java_outline.Outline(file.content)
        elif path not in python:
            python[path] = python_outline.Outline(file.content, path)
    verdicts = [*java_rules.judge([*java.values()]), *python_rules.judge([*python.values()])]
    return dict(zip([*java, *python], map(_by_place, verdicts), strict=True))


def _by_place(verdicts: Verdicts) -> dict[Place, Reason | None]:
    # Overloads on one line share a place, and a reason to leave one holds for all.
    return dict(verdicts) | {place: reason for place, reason in verdicts if reason}
