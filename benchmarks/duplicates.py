"""How many of the near-duplicates that brute force finds are found."""

import time
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.corpus import usable_rows
from m2ts.corpus.duplicates import Copy, Fingerprints, find_copies
from m2ts.presets import preset


def run(data: str) -> dict[str, Any]:
    rows, similarity = usable_rows(data), preset("quick")["split"]["similarity"]
    is_train = np.array(
        [row.split == "train" if row.split else n % 5 > 0 for n, row in enumerate(rows)]
    )
    prints = Fingerprints.of([row.code or "" for row in rows], [""] * len(rows), [""] * len(rows))
    began = time.perf_counter()
    copies = find_copies(prints[~is_train], prints[is_train], similarity)
    found = np.isin(copies, [Copy.EXACT, Copy.NEAR])
    searched = time.perf_counter()

    sets = prints.sets
    columns = np.unique(sets.values, return_inverse=True)[1]
    matrix = sparse.csr_array((np.ones(len(columns), np.float32), columns, sets.offsets))
    shared = (matrix[~is_train] @ matrix[is_train].T).tocoo()
    either = sets.lengths[~is_train][shared.row] + sets.lengths[is_train][shared.col] - shared.data
    held_out = shared.row[shared.data / either >= similarity]  # of each similar pair
    return {
        "pairs": len(held_out),
        "pairs_removed_percent": 100 * float(found[held_out].mean()),
        "rows": len(set(held_out)),
        "rows_removed": int(found.sum()),
        "seconds": searched - began,
        "brute_force_seconds": time.perf_counter() - searched,
    }
