"""NeuralCodeSum (Ahmad et al.): a Transformer with relative positions that copies."""

from m2ts.models.v_transformer import VTransformer

ITS_TWO_IDEAS = {"model.relative_positions": 32, "model.copying": True}
AUTHORS_TRAINING = {  # where it differs from Section 4.2
    "subtokens.vocabulary": [50_000, 30_000],
    "train.optimizer": "adam",
    "train.momentum": 0.9,
    "train.warmup": 2000,
    "train.decay": 0.99,
}


class NeuralCodeSum(VTransformer):
    defaults = {
        "quick": ITS_TWO_IDEAS,
        "paper": {**ITS_TWO_IDEAS, **AUTHORS_TRAINING, "decode.beam": 4},
    }
