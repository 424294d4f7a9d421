"""Checkpoints from which a killed run carries on. Each has its step and checksum for a name."""

import os
import shutil
import time
from pathlib import Path
from typing import Any

import torch

from m2ts.console import say
from m2ts.errors import M2TSError
from m2ts.store import checksum

SHORTEST_GAP, LONGEST_GAP = 45, 540  # seconds
KEPT = 2  # so that damage to the latest costs only the steps since the one before


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._began = self._saved = time.monotonic()

    def is_due(self) -> bool:
        """The gap is a twentieth of the time so far, so that a long run writes little."""
        now = time.monotonic()
        return now - self._saved >= min(max((now - self._began) / 20, SHORTEST_GAP), LONGEST_GAP)

    def load(self) -> dict[str, Any] | None:
        """The latest that is as it was written."""
        for file in self._latest_first():
            if file.stem.endswith(checksum(file)):
                return torch.load(file, "cpu", weights_only=True)
            say(f"passing over {file}, which is damaged")
        return None

    def save(self, step: int, state: dict[str, Any]) -> None:
        partial = self.folder / "partial"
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
        newest = partial.replace(self.folder / f"{step:012}-{checksum(partial)}.pt")
        # Any of a later step are damaged, or the run would have started there.
        sound = [file for file in self._latest_first() if file <= newest]
        for old in set(self._latest_first()) - set(sound[:KEPT]):
            old.unlink()
        self._saved = time.monotonic()

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _latest_first(self) -> list[Path]:
        return sorted(self.folder.glob("*.pt"), reverse=True)
