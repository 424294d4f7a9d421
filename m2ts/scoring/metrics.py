"""Every metric, as counts for each row and a function of their sum."""

from collections.abc import Callable, Iterable
from importlib.metadata import version
from typing import NamedTuple

import numpy as np

from m2ts.scoring import bleu, sbert
from m2ts.scoring.meteor import meteor

Counts = dict[str, np.ndarray]  # for each metric, [rows, its counts]


def _mean(totals: np.ndarray) -> np.ndarray:
    return totals[..., 0] / totals[..., 1]


class Metric(NamedTuple):
    title: str
    signature: str
    pool: Callable[[np.ndarray], np.ndarray] = _mean
    scale: int = 100
    library: str | None = None  # that computes part of it

    def score(self, totals: np.ndarray) -> np.ndarray:
        return self.scale * self.pool(totals)

    def format(self, value: float, sign: str = "") -> str:
        return f"{value:{sign}.{2 if self.scale == 100 else 3}f}"


METRICS = {
    "bleu": Metric("BLEU-4", "sentence|smooth:add-one|tok:whitespace|case:kept"),
    "bleu_codexglue": Metric(
        "BLEU (CodeXGLUE)", "sentence|smooth:add-one-from-2|tok:punctuation|case:lower"
    ),
    "bleu_nltk": Metric(
        "BLEU (nltk)", "sentence|smooth:nltk-method4|tok:whitespace|case:kept", library="nltk"
    ),
    "bleu_corpus": Metric(
        "BLEU (corpus)", "corpus|smooth:none|tok:whitespace|case:kept", bleu.unsmoothed_bleu
    ),
    "meteor": Metric(
        "METEOR", "corpus|version:1.5|tok:meteor-norm|case:lower", meteor, library="pycocoevalcap"
    ),
    "rouge_l": Metric("ROUGE-L", "sentence|beta:1.2|tok:whitespace|case:kept"),
    "cider": Metric("CIDEr", "sentence|pycocoevalcap|sigma:6|tok:whitespace|case:kept", scale=1),
    "sbert": Metric(
        "SBERT",
        f"sentence|cosine|encoder:{sbert.ENCODER}@{sbert.COMMIT}|pool:mean|case:lower",
        library="transformers",
    ),
}


def scores(counts: Counts) -> dict[str, float]:
    return {key: round(float(METRICS[key].score(rows.sum(0))), 4) for key, rows in counts.items()}


def signatures(keys: Iterable[str], *, tokenized: bool = True) -> dict[str, str]:
    """All that it takes to get each score again."""

    def signature(metric: Metric) -> str:
        versions = [f"{name}:{version(name)}" for name in (metric.library, "m2ts") if name]
        return "|".join([metric.signature, *["pretokenized:m2ts"] * tokenized, *versions])

    return {key: signature(METRICS[key]) for key in keys}
