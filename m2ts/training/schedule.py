"""The learning rate and early stopping: functions of the step and of the epochs' scores."""

from collections.abc import Sequence

from m2ts.training.params import TrainParams

# CODE-NN's rule: from this epoch on, the rate decays when one is no better than so many before.
PLATEAU_FROM, PLATEAU_SPAN = 12, 6
PLATEAU_FLOOR = 0.002  # of the first rate, below which training ends

Merit = tuple[float, ...]  # of an epoch on the validation rows; higher is better


def step_factor(params: TrainParams, step: int, steps: int) -> float:
    """For update number `step`, counting from 0, out of `steps`."""
    warmup = min(params.warmup, steps // 2)
    if step < warmup:
        return (step + 1) / warmup
    if params.schedule == "linear":
        return (steps - step) / (steps - warmup)
    return (max(warmup, 1) / (step + 1)) ** 0.5 if params.schedule == "inverse_sqrt" else 1.0


def epoch_factor(params: TrainParams, merits: Sequence[Merit]) -> float:
    """After epochs of these merits."""
    if params.schedule != "plateau":
        return params.decay ** len(merits)
    epochs = range(PLATEAU_FROM - 1, len(merits))
    return params.decay ** sum(merits[epoch] <= merits[epoch - PLATEAU_SPAN] for epoch in epochs)


def epochs_since_best(merits: Sequence[Merit]) -> int:
    return len(merits) - 1 - merits.index(max(merits)) if merits else 0


def stops_early(params: TrainParams, merits: Sequence[Merit]) -> bool:
    has_run_out = params.schedule == "plateau" and epoch_factor(params, merits) < PLATEAU_FLOOR
    return has_run_out or epochs_since_best(merits) >= params.patience
