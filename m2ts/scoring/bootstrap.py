"""Whether two systems' difference is more than the luck of the test rows and the seeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from m2ts.scoring.metrics import METRICS, Counts

RESAMPLES = 2000
CELLS_AT_ONCE = 4_000_000


class Estimate(NamedTuple):
    by_seed: np.ndarray
    resampled: np.ndarray  # the mean over seeds, for each resampling

    @property
    def mean(self) -> float:
        return float(self.by_seed.mean())

    @property
    def spread(self) -> float | None:
        """The standard deviation over seeds."""
        return float(self.by_seed.std(ddof=1)) if len(self.by_seed) > 1 else None


class Difference(NamedTuple):
    value: float
    low: float  # of the 95% interval
    high: float
    p: float


def estimate(systems: Sequence[Sequence[Counts]]) -> list[dict[str, Estimate]]:
    """Resample the rows alike for every system, and each system's seeds on their own."""
    random = np.random.default_rng(0)
    runs = [run for system in systems for run in system]
    rows = len(runs[0]["bleu"])
    parts: list[dict[str, list[np.ndarray]]] = [{key: [] for key in run} for run in runs]
    for draws in np.array_split(
        range(RESAMPLES), min(RESAMPLES, 1 + RESAMPLES * rows // CELLS_AT_ONCE)
    ):
        times = random.multinomial(rows, np.full(rows, 1 / rows), len(draws)).astype(float)
        for run, scored in zip(runs, parts, strict=True):
            for key, counts in run.items():
                scored[key].append(METRICS[key].score(times @ counts))
    estimates, remaining = [], iter(parts)
    for system in systems:
        own = [next(remaining) for _ in system]
        seeds = random.integers(len(system), size=(len(system), RESAMPLES))
        by_metric = {}
        for key in system[0]:
            resampled = np.array([np.concatenate(scored[key]) for scored in own])
            by_metric[key] = Estimate(
                np.array([METRICS[key].score(run[key].sum(0)) for run in system]),
                np.take_along_axis(resampled, seeds, axis=0).mean(0),
            )
        estimates.append(by_metric)
    return estimates


def difference(first: Estimate, second: Estimate) -> Difference:
    """How much higher the second is, with a two-sided p-value."""
    gaps = second.resampled - first.resampled
    low, high = np.percentile(gaps, [2.5, 97.5])
    against = min((gaps <= 0).sum(), (gaps >= 0).sum())
    p = min(1.0, 2 * (against + 1) / (len(gaps) + 1))
    return Difference(second.mean - first.mean, float(low), float(high), float(p))
