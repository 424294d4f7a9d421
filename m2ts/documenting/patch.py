"""Showing a change to a file, and making it."""

import difflib
import io
import os
import shutil
import tempfile
from pathlib import Path

from m2ts.errors import M2TSError


def unified_diff(path: Path, old: bytes, new: bytes) -> bytes:
    """A patch that `git apply` and `patch -p1` take in the current folder."""
    name = os.fsencode(Path(os.path.relpath(path.resolve())).as_posix())
    before, after = (io.BytesIO(content).readlines() for content in (old, new))
    lines = difflib.diff_bytes(
        difflib.unified_diff, before, after, _header(b"a/" + name), _header(b"b/" + name)
    )
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in lines
    )


def _header(name: bytes) -> bytes:
    if any(byte < 32 or byte in b'"\\' for byte in name):
        return b'"%s"' % b"".join(
            b"\\%03o" % b if b < 32 or b in b'"\\' else b"%c" % b for b in name
        )
    return name + b"\t" * (b" " in name)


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
