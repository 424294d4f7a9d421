"""The record of the rows that a model has learnt from, which holds none of their text."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from m2ts.corpus.duplicates import BAND_WIDTH, Hashes
from m2ts.errors import M2TSError
from m2ts.store import read_json, write_json

FORMAT = 1  # to be raised whenever a hash is computed another way
MINHASHES = 21 * BAND_WIDTH  # the bands that fit in a row of 100 bytes
ROW = np.dtype([("exact", "<u8"), ("label", "<u8"), ("minhashes", "u1", MINHASHES)])


@dataclass(frozen=True)
class Seen:
    rows: np.ndarray  # of ROW
    complete: bool  # false once any model in the line has had no record

    @classmethod
    def by_model(cls, model: Path | None) -> Self:
        """What a model folder has learnt from. No model has learnt nothing."""
        if model and not model.is_dir():
            raise M2TSError(f"train.init_from is {model}, which is not a model folder")
        if not model or not (folder := model / "parts/seen").exists():
            return cls(np.empty(0, ROW), complete=not model)
        try:
            facts = read_json(folder / "seen.json")
            if facts["format"] != FORMAT:
                raise M2TSError(f"{folder} was written by another release of M2TS; upgrade")
            rows = np.load(folder / "rows.npy", allow_pickle=False).astype(ROW, casting="no")
            return cls(rows, facts["complete"])
        except (OSError, EOFError, ValueError, TypeError, KeyError) as error:
            raise M2TSError(f"{folder} is truncated or damaged: {error}") from error

    @property
    def hashes(self) -> Hashes:
        return Hashes(self.rows["exact"], self.rows["label"], self.rows["minhashes"])

    def minus(self, hashes: Hashes) -> Self:
        rows = self.rows
        is_among = np.isin(rows["exact"], hashes.exact) & np.isin(rows["label"], hashes.labels)
        return type(self)(rows[~is_among], self.complete)

    def plus(self, learnt: Sequence[Hashes]) -> Self:
        """The record with more rows: sorted, and without repeats."""
        rows = np.concatenate([self.rows, *map(_as_rows, learnt)])
        order = np.lexsort([rows["label"], rows["exact"]])
        keys = rows["exact"][order], rows["label"][order]
        is_first = np.append(True, (np.diff(keys) != 0).any(0))
        return type(self)(rows[order[is_first]], self.complete)

    def write(self, folder: Path) -> None:
        write_json(folder / "seen.json", {"format": FORMAT, "complete": self.complete})
        np.save(folder / "rows.npy", self.rows, allow_pickle=False)


def _as_rows(hashes: Hashes) -> np.ndarray:
    rows = np.empty(len(hashes), ROW)
    rows["exact"], rows["label"] = hashes.exact, hashes.labels
    rows["minhashes"] = hashes.minhashes[:, :MINHASHES]
    return rows
