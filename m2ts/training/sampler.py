"""The order of the training rows, which depends on nothing but the seed and the epoch."""

import numpy as np

from m2ts.inputs.batch import Examples
from m2ts.ragged import cut

POOL_BATCHES = 50  # sorted together: enough for even lengths, few enough to keep batches random


def epoch_batches(
    examples: Examples, rows: np.ndarray, size: int, seed: int, epoch: int
) -> list[np.ndarray]:
    random = np.random.default_rng([seed, epoch])
    pools = cut(random.permutation(rows), size * POOL_BATCHES)
    batches = [batch for pool in pools for batch in cut(examples.by_length(pool), size)]
    return [batches[index] for index in random.permutation(len(batches))]
