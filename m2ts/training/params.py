"""How to train."""

from typing import Annotated, Literal

from pydantic import Field

from m2ts.params import (
    Amount,
    BaseModelParams,
    Count,
    Natural,
    Positive,
    Section,
    Seed,
    Share,
    TrainPrecision,
)


class TrainParams(BaseModelParams):
    optimizer: Literal["adamw", "adam", "adamax", "sgd", "nesterov"]
    learning_rate: Positive
    momentum: Share
    weight_decay: Amount
    warmup: Natural
    schedule: Literal["linear", "constant", "inverse_sqrt", "plateau"]
    decay: Annotated[float, Field(gt=0, le=1)]
    clip: Amount
    label_smoothing: Share
    batch_size: Count
    solo_epochs: Natural
    epochs: Count
    max_steps: Natural | None
    patience: Count
    valid_rows: Count
    select_by: Literal["cider", "bleu", "loss"]
    precision: TrainPrecision
    seed: Seed


class MemoryParams(Section):
    """It leaves the update as it is, so it is in no plan."""

    section = "train"
    accumulate: Count
