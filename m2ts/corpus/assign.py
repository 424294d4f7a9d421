"""Assigning rows to train, valid and test."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from m2ts.corpus.params import SplitParams
from m2ts.corpus.rows import SPLITS
from m2ts.errors import M2TSError

TRAIN, VALID, TEST = range(len(SPLITS))
NO_SPLIT = -1
# With fewer, a split would be one project's or file's style rather than a sample.
FEWEST_GROUPS = {"project": 10, "file": 3}


class Assignment(NamedTuple):
    splits: np.ndarray  # each row's index into SPLITS
    by: str  # the unit that was dealt out, or `corpus` if none was
    grouped_by: str  # the unit of which test shares none with the other splits


def assign_splits(
    rows: pd.DataFrame,
    params: SplitParams,
    ratios: Sequence[float],
    is_learnt: np.ndarray | None = None,
) -> Assignment:
    """Deal out the rows that have no split. `is_learnt` marks those that cannot be held out."""
    own = np.full(len(rows), NO_SPLIT)
    if keeps_own_splits(rows, params):
        own = pd.Index(SPLITS).get_indexer(rows["split"])
    splits, shares, free = own.copy(), np.array(ratios, float), own == NO_SPLIT
    if not free.any():
        lacking = ~np.isin(range(len(SPLITS)), own)
        if not lacking.any():
            return Assignment(splits, "corpus", _unit_kept_apart(rows, splits))
        free, lacking[TRAIN] = own == TRAIN, True
        shares *= lacking
    by = _choose_unit(rows[free]) if params.by == "auto" else params.by
    if by != "row" and rows[free][by].isna().all():
        raise M2TSError(f"split.by is {by}, but the corpus does not name its {by}s")
    groups, shares = pd.factorize(group_names(rows[free], by))[0], shares / shares.sum()
    splits[free] = _deal(groups, shares, params.seed)
    if is_learnt is not None:
        splits[free] = _spare_the_new(splits[free], is_learnt[free], groups, shares, params.seed)
    return Assignment(splits, by, _unit_kept_apart(rows, splits) if TEST in own else by)


def keeps_own_splits(rows: pd.DataFrame, params: SplitParams) -> bool:
    """A corpus's splits stand, unless the user asks for others or none is left to train on."""
    return params.by == params.ratios == "auto" and not rows["split"].isin(SPLITS[VALID:]).all()


def group_names(rows: pd.DataFrame, unit: str) -> pd.Series:
    """Each row's project, file or id. One that lacks the unit goes by the next finer."""
    ids, projects, files = (rows[column].astype("string") for column in ("id", "project", "file"))
    if unit == "row":
        return ids
    coarsest = projects if unit == "project" else projects + ":" + files
    return coarsest.fillna(files).fillna(ids)


def _choose_unit(rows: pd.DataFrame) -> str:
    for unit, fewest in FEWEST_GROUPS.items():
        if rows[unit].nunique() >= fewest:
            return unit
    return "row"


def _unit_kept_apart(rows: pd.DataFrame, splits: np.ndarray) -> str:
    in_test = splits == TEST
    for unit in FEWEST_GROUPS:
        if rows[unit][in_test].notna().any():
            groups = pd.factorize(group_names(rows, unit))[0]
            if not np.isin(groups[in_test], groups[~in_test]).any():
                return unit
    return "row"


def _spare_the_new(
    splits: np.ndarray, is_learnt: np.ndarray, groups: np.ndarray, shares: np.ndarray, seed: int
) -> np.ndarray:
    """If valid or test is mostly learnt already, deal again from the groups that are least so."""

    def new_share(splits: np.ndarray) -> float:
        """How much of its due the poorer of valid and test gets in new rows."""
        new = np.bincount(splits[~is_learnt], minlength=len(SPLITS)) / len(splits)
        return min(new[split] / shares[split] for split in (VALID, TEST) if shares[split])

    if new_share(splits) >= 0.5:
        return splits
    learnt_share = np.bincount(groups, is_learnt) / np.bincount(groups)
    is_open = (learnt_share <= is_learnt.mean())[groups]
    again = np.full(len(splits), TRAIN)
    again[is_open] = _deal(pd.factorize(groups[is_open])[0], shares, seed, int((~is_open).sum()))
    return max(splits, again, key=new_share)


def _deal(groups: np.ndarray, shares: np.ndarray, seed: int, in_train: int = 0) -> np.ndarray:
    """Give each group in turn to the split that it leaves least full."""
    sizes = np.bincount(groups)
    order = np.random.default_rng(seed).permutation(len(sizes))
    # Groups that would overfill a split go first, while there are small ones left to even out.
    order = order[
        np.argsort(sizes[order] <= shares[shares > 0].min() * len(groups) / 4, stable=True)
    ]
    wanted = {split: share for split, share in enumerate(shares.tolist()) if share}
    filled = dict.fromkeys(wanted, 0) | {TRAIN: in_train}
    split_of = np.empty(len(sizes), np.int64)
    for dealt, (group, size) in enumerate(zip(order.tolist(), sizes[order].tolist(), strict=True)):
        empty = [split for split in wanted if not filled[split]]
        choices = empty if len(empty) >= len(sizes) - dealt else wanted
        _, split = min(((filled[split] + size / 2) / wanted[split], split) for split in choices)
        filled[split] += size
        split_of[group] = split
    return split_of[groups]
