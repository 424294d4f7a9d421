"""Asking git about the project in the current folder, and committing a part of it."""

from collections.abc import Sequence
from pathlib import Path

from m2ts.tools import git


def git_files(*arguments: str | Path) -> list[Path]:
    return _listed("ls-files", "-z", *arguments)


def staged_files(paths: Sequence[Path]) -> list[Path]:
    return _listed(
        "diff", "--cached", "--name-only", "--no-renames", "--relative", "-z", "--", *paths
    )


def is_committed(file: Path) -> bool:
    return not git("status", "--porcelain", "--ignored", "--", str(file))


def commit(paths: Sequence[Path], message: str) -> None:
    """Those files, what git tracks in those folders, and nothing else that the user has staged."""
    files = [*git_files("--", *paths), *(path for path in paths if not path.is_dir())]
    git("update-index", "--add", "--remove", "--replace", "--", *map(str, files))
    if changed := staged_files(paths):
        git("commit", "--message", message, "--only", "--", *map(str, changed))


def _listed(*arguments: str | Path) -> list[Path]:
    return list(map(Path, git(*map(str, arguments)).split("\0")[:-1]))
