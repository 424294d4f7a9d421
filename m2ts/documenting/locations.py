"""Where a file lies: in which repository, behind what link, or among installed packages."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from m2ts.documenting.reasons import Reason

PACKAGE_FOLDER = re.compile(
    r"(site|dist)-packages|__pypackages__|node_modules|_vendor(ed)?|\.(tox|nox|eggs)|.+\.egg"
)
TOP_LEVEL_NAME = re.compile(r"(?m)^(?:\.\./)*([^/,\n]+)")  # in a list of installed files
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
# An environment may be made in a project's own folder. Then only these parts of it count.
PROJECT_MARKS = (".git", "pyproject.toml", "setup.py")
ENVIRONMENT_PARTS = {"bin", "include", "lib", "lib64", "Lib", "Library", "Scripts", "share"}


def checkout_folders(path: Path) -> list[Path]:
    """A path and the folders around it, as far as the root of its repository, if it has one."""
    folders = [path, *path.parents]
    root = repository_of(path)
    return folders[: folders.index(root) + 1] if root else folders


def repository_of(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if (folder / ".git").exists()), None)


def absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100, since `resolve` would follow links


def folder_of(named: Path) -> Path:
    """The folder that a path on the command line stands for, with its links still in it."""
    return absolute(named) if absolute(named).is_dir() else absolute(named).parent


def package_around(named: Path) -> Path | None:
    """The outermost Python package that a path is only a part of."""
    packages = list(takewhile(lambda f: (f / "__init__.py").exists(), named.resolve().parents))
    return packages[-1] if packages else None


def reason_in_location(file: Path, named: Path) -> Reason | None:
    """`named` is the path on the command line that led to the file."""
    if not file.exists():  # its name lost bytes in becoming text
        return Reason.ODD_NAME
    real, folder = file.resolve(), folder_of(named)
    trees = (folder, repository_of(folder) or folder)
    if not all(real.is_relative_to(tree.resolve()) for tree in trees):
        return Reason.LINKED_OUT
    if is_installed(real):
        return Reason.INSTALLED
    return Reason.HARD_LINKED if real.stat().st_nlink > 1 else None


def is_installed(path: Path) -> bool:
    return any(map(_was_put_by_installer, checkout_folders(path)[:-1]))


def _was_put_by_installer(path: Path) -> bool:
    parent = path.parent
    if _holds_any(parent, ENVIRONMENT_MARKS):
        return path.name in ENVIRONMENT_PARTS or not _holds_any(parent, PROJECT_MARKS)
    is_standard_library = path.name.startswith("python") and (path / "os.py").exists()
    return (
        is_standard_library
        or PACKAGE_FOLDER.fullmatch(path.name) is not None
        or path.name in _installed_into(parent)
    )


def _holds_any(folder: Path, names: Iterable[str]) -> bool:
    return any((folder / name).exists() for name in names)


@lru_cache(maxsize=256)  # files come a folder at a time
def _installed_into(folder: Path) -> set[str]:
    """The names of what an installer put in a folder, as `pip install --target` does."""
    names = set()
    # A project's own egg-info has no version in its name.
    for metadata in (*folder.glob("*.dist-info"), *folder.glob("*-[0-9]*.egg-info")):
        names.add(metadata.name.partition("-")[0])
        for listing in (*metadata.glob("RECORD"), *metadata.glob("top_level.txt")):
            names.update(TOP_LEVEL_NAME.findall(listing.read_text("utf-8", errors="replace")))
    return names | {f"{name}.py" for name in names}
