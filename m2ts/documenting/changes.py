"""Which of a checkout's functions differ from those at a git revision."""

import os
import subprocess
from collections import Counter
from functools import cached_property
from pathlib import Path, PurePosixPath

from m2ts.corpus.extract import rows_of
from m2ts.corpus.rows import Row, SourceFile
from m2ts.errors import M2TSError
from m2ts.syntax.languages import language_of_file


class Changes:
    """Functions are told by their content, so that one which has only moved has not changed."""

    def __init__(self, repository: Path, revision: str) -> None:
        self._repository = repository
        try:
            tree = self._git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}")
        except M2TSError as error:
            raise M2TSError(f"{revision} is not a revision of {repository}: {error}") from error
        self._tree = tree.decode().strip()
        self._existed = self._names("ls-tree", "-r", "--name-only", "-z", self._tree)
        differing = self._names("diff", "--no-renames", "--name-only", "-z", self._tree, "--")
        self._differing = differing & self._existed

    def rows(self, file: SourceFile) -> dict[int, Row]:
        """The file's new and changed functions, by their place among all of its functions."""
        path = Path(file.path).resolve()
        if not path.is_relative_to(self._repository):
            return {}
        name = PurePosixPath(path.relative_to(self._repository).as_posix())
        # Git lists a submodule as one name.
        listed = self._existed.intersection([name, *name.parents])
        if listed and listed.isdisjoint(self._differing):
            return {}
        rows = rows_of(file)
        before = self._functions_of(name) if name in listed else self._functions_of_deleted_files
        added = Counter(map(_content, rows)) - before
        return {n: row for n, row in enumerate(rows) if row.error or _content(row) in added}

    @cached_property
    def _functions_of_deleted_files(self) -> Counter[tuple]:
        """A new file may be one of them renamed, which git tells only once it has been added."""
        functions: Counter[tuple] = Counter()
        for name in self._differing:
            if not (self._repository / name).exists():
                functions.update(self._functions_of(name))
        return functions

    def _functions_of(self, name: PurePosixPath) -> Counter[tuple]:
        if not (language := language_of_file(name.name)):
            return Counter()
        content = self._git("cat-file", "-p", f"{self._tree}:{name}")
        return Counter(map(_content, rows_of(SourceFile(name.name, name.name, language, content))))

    def _names(self, *arguments: str) -> set[PurePosixPath]:
        return {PurePosixPath(os.fsdecode(n)) for n in self._git(*arguments).split(b"\0") if n}

    def _git(self, *arguments: str) -> bytes:
        """In bytes, as neither a file nor its name need be UTF-8."""
        done = subprocess.run(
            ["git", *arguments], cwd=self._repository, capture_output=True, check=False
        )
        if done.returncode:
            raise M2TSError(f"git {arguments[0]} failed: {os.fsdecode(done.stderr)}")
        return done.stdout


def _content(row: Row) -> tuple:
    return row.code, row.summary, row.no_summary
