"""Keeping what a model learns from apart from what it is judged on."""

from typing import Any

import numpy as np

from m2ts.corpus.assign import TEST, TRAIN, VALID
from m2ts.corpus.duplicates import Copy, Fingerprints, Hashes, find_copies
from m2ts.corpus.params import SplitParams
from m2ts.corpus.rows import SPLITS
from m2ts.corpus.seen import Seen
from m2ts.corpus.survey import Survey

REMOVED = {"near": [Copy.EXACT, Copy.NEAR, Copy.LABEL], "exact": [Copy.EXACT], "none": []}
WORDING = {Copy.EXACT: "duplicate", Copy.NEAR: "near-duplicate", Copy.LABEL: "name and summary"}


def already_learnt(corpus: Survey, seen: Seen, params: SplitParams) -> np.ndarray | None:
    """The rows that could not stay in valid or test because of the base model, if there is one."""
    if not len(seen.rows) or not REMOVED[params.dedup]:
        return None
    copies = find_copies(corpus.prints, seen.hashes, params.similarity)
    return np.isin(copies, REMOVED[params.dedup])


def clean_held_out(
    corpus: Survey, splits: np.ndarray, seen: Seen, params: SplitParams
) -> dict[str, Any]:
    """Reject the copies in valid and test, and count them whether or not they leave."""

    def copies(suspects: np.ndarray, originals: Hashes) -> np.ndarray:
        found = np.full(len(splits), Copy.NONE)
        found[suspects] = find_copies(corpus.prints[suspects], originals, params.similarity)
        return found

    def count(chosen: np.ndarray) -> dict[str, int]:
        return {SPLITS[split]: int(chosen[splits == split].sum()) for split in (VALID, TEST)}

    train = corpus.prints[splits == TRAIN]
    of_train = copies(splits != TRAIN, train)
    _reject(corpus, of_train, "training code", params)
    # The record only gives estimates, so it is not asked about rows whose code is at hand.
    of_base = copies(splits != TRAIN, seen.minus(train).hashes)
    _reject(corpus, of_base, "the base model's code", params)
    of_valid = copies(splits == TEST, corpus.prints[(splits == VALID) & corpus.remains])
    # `exact` is the paper's rule, which only compares with the training set.
    if params.dedup == "near":
        _reject(corpus, of_valid, "valid code", params)
    return {
        "duplicates": {
            "exact": count(of_train == Copy.EXACT),
            "near": count(of_train == Copy.NEAR),
        },
        "same_name_and_summary": count(of_train == Copy.LABEL),
        "copies_of_valid": count(of_valid != Copy.NONE)["test"],
        "copies_of_base_model": count(of_base != Copy.NONE) if seen.complete else "unknown",
    }


def clean_further(source: Survey, held_out: Fingerprints, params: SplitParams) -> None:
    """Reject a further source's copies of valid and test, which must not change for its sake."""
    if REMOVED[params.dedup]:
        copies = find_copies(source.prints, held_out, params.similarity)
        _reject(source, copies, "valid or test code", params)


def _reject(source: Survey, copies: np.ndarray, originals: str, params: SplitParams) -> None:
    for kind in REMOVED[params.dedup]:
        source.reject(copies == kind, f"{WORDING[kind]} of {originals}")
