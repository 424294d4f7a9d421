"""The files in a folder or archive, read where they lie."""

import gzip
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, cast

from pathspec import GitIgnoreSpec

from m2ts.errors import M2TSError
from m2ts.syntax.languages import language_of_file

ZIP_SUFFIXES = (".zip", ".jar", ".whl")
TAR_SUFFIXES = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
DAMAGE = (
    EOFError,
    gzip.BadGzipFile,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)

IgnoreRules = list[tuple[Path, GitIgnoreSpec]]


@dataclass(frozen=True)
class File:
    name: str  # within its folder or archive, with forward slashes
    path: str  # as the user would write it
    size: int
    opener: Callable[[], IO[bytes]]

    @property
    def plain_name(self) -> str:
        return self.name.lower().removesuffix(".gz")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _readable(self.path), self.opener() as stream:
            compressed = self.name.lower().endswith(".gz")
            yield cast(IO[bytes], gzip.open(stream)) if compressed else stream  # noqa: SIM115

    def text(self) -> str:
        with self.open() as stream:
            return stream.read().decode("utf-8-sig", errors="replace")


@contextmanager
def _readable(path: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise M2TSError(f"{path} is truncated or damaged: {error}") from error


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(ZIP_SUFFIXES + TAR_SUFFIXES) and path.is_file()


@contextmanager
def files_at(path: Path, shown_as: str) -> Iterator[list[File]]:
    name = path.name.lower()
    if not path.exists():
        raise M2TSError(f"{shown_as} does not exist")
    if path.is_dir():
        yield [
            _on_disk(
                file, file.relative_to(path).as_posix(), str(shown_as / file.relative_to(path))
            )
            for file in _walk(path, _outer_rules(path.resolve()))
        ]
    elif not path.is_file():
        raise M2TSError(f"{shown_as} is neither a file nor a folder")
    elif name.endswith(ZIP_SUFFIXES):
        with _readable(shown_as), zipfile.ZipFile(path) as archive:
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise M2TSError(f"{shown_as} is encrypted")
            yield _visible(
                _member(shown_as, member.filename, member.file_size, partial(archive.open, member))
                for member in archive.infolist()
                if not member.is_dir()
            )
    elif name.endswith(TAR_SUFFIXES):
        with _readable(shown_as), tarfile.open(path) as tar:
            extract = cast(Callable[[tarfile.TarInfo], IO[bytes]], tar.extractfile)
            members = tar.getmembers()
            _check_tar_end(tar)
            yield _visible(
                _member(shown_as, member.name, member.size, partial(extract, member))
                for member in members
                if member.isfile()
            )
    else:
        yield [_on_disk(path, path.name, shown_as)]


def _check_tar_end(tar: tarfile.TarFile) -> None:
    # tarfile takes a cut at or within a member's header for the end of the archive.
    assert tar.fileobj is not None
    tar.fileobj.seek(tar.offset)
    if tar.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("it has no end-of-archive mark")


def _on_disk(file: Path, name: str, shown_as: str) -> File:
    return File(_as_text(name), _as_text(shown_as), file.stat().st_size, lambda: file.open("rb"))


def _member(archive: str, name: str, size: int, opener: Callable[[], IO[bytes]]) -> File:
    name = _as_text(name).removeprefix("./")
    return File(name, f"{archive}/{name}", size, opener)


def _as_text(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")


def _visible(files: Iterator[File]) -> list[File]:
    return [f for f in files if not any(p.startswith(".") and p != ".." for p in f.name.split("/"))]


def _walk(folder: Path, rules: IgnoreRules) -> Iterator[Path]:
    """Files in name order, but for hidden ones, virtual environments and what git ignores."""
    real = folder.resolve()
    rules = rules + _rules_in(real)
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_dir():
            skipped = path.is_symlink() or (path / "pyvenv.cfg").exists()
            if not skipped and not _is_ignored(real / path.name, rules, "/"):
                yield from _walk(path, rules)
        # A corpus is often ignored by git, and is read all the same.
        elif path.is_file() and not (
            language_of_file(path.name) and _is_ignored(real / path.name, rules)
        ):
            yield path


def _rules_in(folder: Path) -> IgnoreRules:
    file = folder / ".gitignore"
    if not file.is_file():
        return []
    lines = file.read_text("utf-8-sig", errors="replace").splitlines()
    return [(folder, GitIgnoreSpec.from_lines(lines))]


def _outer_rules(folder: Path) -> IgnoreRules:
    """The rules of the checkout around a folder, unless they hide the folder itself."""
    rules: IgnoreRules = []
    for inner, outer in zip([folder, *folder.parents], folder.parents, strict=False):
        if (inner / ".git").exists():
            return [] if _is_ignored(folder, rules, "/") else rules
        rules = _rules_in(outer) + rules
    return []


def _is_ignored(path: Path, rules: IgnoreRules, suffix: str = "") -> bool:
    for base, spec in reversed(rules):
        verdict = spec.check_file(path.relative_to(base).as_posix() + suffix).include
        if verdict is not None:
            return verdict
    return False
