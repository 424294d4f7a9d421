"""Checkpoints from which a killed run carries on."""

import hashlib
import json
import os
import shutil
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch

from m2ts.errors import M2TSError

SHORTEST_GAP, LONGEST_GAP = 45, 540  # seconds


def digest(values: Any, paths: Iterable[Path]) -> str:
    """A key for some values and the content of some files and folders."""
    key = hashlib.sha256(json.dumps(values, sort_keys=True).encode())
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.is_file():
                with file.open("rb") as content:
                    key.update(hashlib.file_digest(content, "sha256").digest())
    return key.hexdigest()[:16]


def loaded_code() -> list[Path]:
    """The project's modules that this process runs."""
    names = sorted(name for name in sys.modules if name.partition(".")[0] in ("m2ts", "stages"))
    return [
        Path(file)
        for name in [*names, "__main__"]
        if (file := getattr(sys.modules[name], "__file__", None))
    ]


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self.folder, self.file = folder, folder / "checkpoint.pt"
        self._began = self._saved = time.monotonic()

    def is_due(self) -> bool:
        """The gap is a twentieth of the time so far, so that a long run writes little."""
        now = time.monotonic()
        return now - self._saved >= min(max((now - self._began) / 20, SHORTEST_GAP), LONGEST_GAP)

    def load(self) -> dict[str, Any] | None:
        return torch.load(self.file, "cpu", weights_only=True) if self.file.exists() else None

    def save(self, state: dict[str, Any]) -> None:
        partial = self.file.with_suffix(".partial")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as file:
                torch.save(state, file)
                file.flush()
                os.fsync(file.fileno())
        except (OSError, RuntimeError) as error:  # torch reports a failed write as the latter
            partial.unlink(missing_ok=True)
            raise M2TSError(
                f"cannot write a checkpoint in {self.folder}; is the disk full? The last one is "
                f"intact, and `dvc repro` carries on from it ({error.__context__ or error})"
            ) from error
        partial.replace(self.file)
        self._saved = time.monotonic()

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
