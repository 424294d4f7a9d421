"""The functions that a command is about: those at its paths, by `--exclude` and `--since`."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from dulwich.ignore import Pattern
from dulwich.wildmatch import MalformedPattern

from m2ts.corpus.extract import rows_of
from m2ts.corpus.gitignore import IgnoreRules
from m2ts.corpus.rows import Entry, Row, SourceFile
from m2ts.corpus.sources import check_exists
from m2ts.documenting.changes import Changes
from m2ts.documenting.locations import absolute, folder_of, repository_of
from m2ts.errors import M2TSError

LEADING_DOT = re.compile(r"^(!?)\./")  # as a shell completes a path


class Selection:
    def __init__(
        self, paths: Sequence[str], exclude: Sequence[str] = (), since: str | None = None
    ) -> None:
        for named in paths:
            check_exists(named)
        self.paths, self._since = paths, since
        self._patterns = list(map(_pattern, exclude))
        self._changes = {} if since is None else _changes_at(paths, since)

    def __str__(self) -> str:
        limits = [f"changed since {self._since}"] * bool(self._changes)
        limits += ["are not excluded"] * bool(self._patterns)
        return ", ".join(self.paths) + (f" that {' and '.join(limits)}" if limits else "")

    def rows(self, entry: Entry, named: str) -> dict[int, Row]:
        """By their place among all of the entry's. `named` is the path that led to it."""
        if self._patterns and self._is_excluded(absolute(Path(entry.path)), named):
            return {}
        if self._changes:
            return self._changes[named].rows(on_disk(entry, named, "--since takes"))
        return dict(enumerate(rows_of(entry)))

    def _is_excluded(self, file: Path, named: str) -> bool:
        root = Path.cwd()
        if not file.is_relative_to(root):
            folder = folder_of(Path(named))
            root = repository_of(folder) or folder
        rules = IgnoreRules(tuple((root, pattern) for pattern in self._patterns))
        # As in git, nothing within an excluded folder can be taken back.
        way = [path for path in (file, *file.parents) if root in path.parents]
        return any(rules.hide(path, is_dir=path != file) for path in way)


def on_disk(entry: Entry, named: str, option_takes: str) -> SourceFile:
    """Refuses a corpus, and a file in an archive, at an address or on standard input."""
    if isinstance(entry, SourceFile) and (Path(named).is_dir() or Path(entry.path).is_file()):
        return entry
    raise M2TSError(f"{option_takes} source files and folders, unlike {entry.path}")


def _pattern(glob: str) -> Pattern:
    try:
        return Pattern(os.fsencode(LEADING_DOT.sub(r"\1/", glob)))
    except MalformedPattern as error:
        raise M2TSError(f"--exclude {glob} is malformed: {error}") from error


def _changes_at(paths: Sequence[str], revision: str) -> dict[str, Changes]:
    repositories = {}
    for named in paths:
        if (repository := repository_of(folder_of(Path(named)).resolve())) is None:
            raise M2TSError(f"--since needs a git repository, and {named} is in none")
        repositories[named] = repository
    changes = {repository: Changes(repository, revision) for repository in {*repositories.values()}}
    return {named: changes[repository] for named, repository in repositories.items()}
