"""Showing a change to a file, and making it."""

import difflib
import io
import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from m2ts.documenting.locations import folder_of, repository_of
from m2ts.errors import M2TSError


def patch_root(paths: Sequence[str]) -> Path:
    """The root of the paths' repository; without one, the current folder if it holds them."""
    common = Path(os.path.commonpath([folder_of(Path(path)).resolve() for path in paths]))
    return repository_of(common) or (Path.cwd() if common.is_relative_to(Path.cwd()) else common)


def unified_diff(path: Path, root: Path, old: bytes, new: bytes) -> bytes:
    """A patch that `git apply` and `patch -p1` take in the folder `root`."""
    name = path.resolve().relative_to(root).as_posix()
    names = _quoted(f"a/{name}"), _quoted(f"b/{name}")
    before, after = (io.BytesIO(content).readlines() for content in (old, new))
    # A tab marks the end of a name with spaces.
    old_name, new_name = (side + b"\t" * (" " in name) for side in names)
    lines = difflib.diff_bytes(difflib.unified_diff, before, after, old_name, new_name)
    # With git's own header, `git apply` reads the paths from the root wherever it is run.
    return b"diff --git %s %s\n" % names + b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in lines
    )


def _quoted(name: str) -> bytes:
    if name.isprintable() and '"' not in name and "\\" not in name:
        return os.fsencode(name)
    return b'"%s"' % re.sub(rb'[^ -~]|["\\]', lambda b: b"\\%03o" % ord(b[0]), os.fsencode(name))


def replace_file(path: Path, old: bytes, new: bytes) -> None:
    """Swap in the new content whole, keeping the file's mode, its owner and any symlink to it."""
    target = path.resolve()
    if not os.access(target, os.W_OK):
        raise M2TSError("it is read-only")
    handle, name = tempfile.mkstemp(dir=target.parent, prefix=".m2ts-")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(new)
            file.flush()
            os.fsync(handle)
        status = target.stat()
        if (status.st_uid, status.st_gid) != (Path(name).stat().st_uid, Path(name).stat().st_gid):
            os.chown(name, status.st_uid, status.st_gid)
        shutil.copymode(target, name)
        if target.read_bytes() != old:
            raise M2TSError("it changed while it was being summarised")
        Path(name).replace(target)
    finally:
        Path(name).unlink(missing_ok=True)
