"""Assigning rows to train, valid and test."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from m2ts.corpus.rows import SPLITS
from m2ts.errors import M2TSError
from m2ts.params import SplitParams

TRAIN = 0
# With fewer, a split would be one project's or file's style rather than a sample.
FEWEST_GROUPS = {"project": 10, "file": 3}


def assign_splits(
    rows: pd.DataFrame, params: SplitParams, ratios: Sequence[float]
) -> tuple[np.ndarray, str]:
    """Each row's index into SPLITS, and what they were split by.

    A corpus's own splits are kept, unless that would leave nothing to train on.
    """
    splits = pd.Index(SPLITS).get_indexer(rows["split"])
    if (splits > TRAIN).all():
        splits[:] = -1
    shares, free = np.array(ratios, float), splits < 0
    if not free.any():
        lacking = ~np.isin(range(len(SPLITS)), splits)
        if not lacking.any():
            return splits, "corpus"
        free, lacking[TRAIN] = splits == TRAIN, True
        shares *= lacking
    by = _choose_unit(rows[free]) if params.by == "auto" else params.by
    if by != "row" and rows[free][by].isna().all():
        raise M2TSError(f"split.by is {by}, but the corpus does not name its {by}s")
    splits[free] = _deal(_groups(rows[free], by), shares / shares.sum(), params.seed)
    return splits, by


def _choose_unit(rows: pd.DataFrame) -> str:
    for unit, fewest in FEWEST_GROUPS.items():
        if rows[unit].nunique() >= fewest:
            return unit
    return "row"


def _groups(rows: pd.DataFrame, by: str) -> np.ndarray:
    """A number for each row's group. A row that names no project goes by its file, or alone."""
    groups = np.arange(len(rows))
    for keys in {"row": [], "file": [["project", "file"]], "project": [["file"], ["project"]]}[by]:
        numbers = rows.groupby(keys, dropna=False, sort=False).ngroup().to_numpy()
        groups = np.where(rows[keys[-1]].isna(), groups, groups.max() + 1 + numbers)
    return pd.factorize(groups)[0]


def _deal(groups: np.ndarray, shares: np.ndarray, seed: int) -> np.ndarray:
    """Give each group in turn to the split that it leaves least full."""
    sizes = np.bincount(groups)
    order = np.random.default_rng(seed).permutation(len(sizes))
    # Groups that would overfill a split go first, while there are small ones left to even out.
    order = order[
        np.argsort(sizes[order] <= shares[shares > 0].min() * len(groups) / 4, stable=True)
    ]
    wanted = {split: share for split, share in enumerate(shares.tolist()) if share}
    filled = dict.fromkeys(wanted, 0)
    split_of = np.empty(len(sizes), np.int64)
    for dealt, (group, size) in enumerate(zip(order.tolist(), sizes[order].tolist(), strict=True)):
        empty = [split for split in wanted if not filled[split]]
        choices = empty if len(empty) >= len(sizes) - dealt else wanted
        _, split = min(((filled[split] + size / 2) / wanted[split], split) for split in choices)
        filled[split] += size
        split_of[group] = split
    return split_of[groups]
