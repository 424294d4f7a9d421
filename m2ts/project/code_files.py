"""Replacing the pipeline of the project in the current folder, and keeping the user's edits."""

import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path

from m2ts.console import say
from m2ts.editing import write_whole
from m2ts.project.commits import git_files, staged_files
from m2ts.project.template import MODELS_PACKAGE, RULE_FILES, pipeline_files, stamp, template_files
from m2ts.tools import git
from m2ts.version import __version__

OLD_COPY, STAGES = Path("m2ts"), Path("stages")
KEPT = Path(f"before-{__version__}")
KEPT_IS_NO_PIPELINE = KEPT / ".dvcignore"  # DVC would read a dvc.yaml in any folder


def replace_code(stock: Collection[str]) -> list[Path]:
    """Return what to commit. `stock` has the stamps of the files as earlier releases wrote them."""
    files = pipeline_files()
    paths = [OLD_COPY, STAGES, *(Path(name) for name in files if Path(name).parent != STAGES)]
    _keep_staged_versions(paths)
    for file in [file for path in paths for file in _files_in(path)]:
        name = file.as_posix()
        content = b"" if file.is_symlink() else file.read_bytes()
        if content == files.get(name):
            continue
        if stamp(name, content) in stock:
            file.unlink()
        elif name in files and stamp(name, files[name]) in stock:
            say(f"left your edits in {name}, which this release does not change")
        elif name not in files and file.parent.is_relative_to(STAGES):
            say(f"left {name}, which is no stage of this release")
        else:
            file.rename(_place_for(file))
    if OLD_COPY.exists():
        shutil.rmtree(OLD_COPY)  # by now it has only bytecode
    for name, content in (files | MODELS_PACKAGE).items():
        if not Path(name).exists():
            write_whole(Path(name), content)
    for name, content in template_files(*RULE_FILES).items():
        _add_lines(Path(name), content.splitlines())

    if KEPT.exists():
        write_whole(KEPT_IS_NO_PIPELINE, b"*\n")
    kept = list(_files_in(KEPT))
    for file in kept:
        if file != KEPT_IS_NO_PIPELINE:
            say(f"{file.relative_to(KEPT)} differed from what M2TS wrote; yours is now {file}")
    return [*paths, *map(Path, [*files, *MODELS_PACKAGE, *RULE_FILES]), *kept]


def _keep_staged_versions(paths: Sequence[Path]) -> None:
    """An edit that was staged and then changed again is only in the index."""
    files = set(staged_files(paths)).intersection(git_files("--modified"))
    git("checkout-index", "--force", f"--prefix={KEPT}/staged/", "--", *map(str, files))


def _files_in(path: Path) -> Iterator[Path]:
    """A link counts as a file, so that nothing outside the project is touched."""
    if path.is_symlink() or path.is_file():
        yield path
    elif path.is_dir() and path.name != "__pycache__":
        for child in sorted(path.iterdir()):
            yield from _files_in(child)


def _place_for(file: Path) -> Path:
    (KEPT / file).parent.mkdir(parents=True, exist_ok=True)
    places = chain([KEPT / file], (KEPT / f"{file}.{number}" for number in count(2)))
    return next(place for place in places if not place.exists())


def _add_lines(file: Path, lines: Iterable[bytes]) -> None:
    """Ahead of the user's, as a later rule overrides an earlier one."""
    own = file.read_bytes() if file.exists() else b""
    if lacking := [line for line in lines if line not in own.splitlines()]:
        write_whole(file, b"\n".join([*lacking, own]))
