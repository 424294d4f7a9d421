"""Every metric, as counts for each row and a function of their sum."""

import re
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version
from typing import NamedTuple

import numpy as np

from m2ts.console import say
from m2ts.errors import M2TSError
from m2ts.scoring import bleu
from m2ts.scoring.cider import cider
from m2ts.scoring.meteor import has_java, meteor, meteor_counts
from m2ts.scoring.ngrams import NGrams
from m2ts.scoring.rouge import rouge_l

CODEXGLUE_WORD = re.compile(r"[^\W_]+|\S")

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
}


def measure(
    systems: Sequence[Sequence[str]], references: Sequence[str], *, with_meteor: bool = True
) -> list[Counts]:
    """Each system's counts. Measuring them together starts METEOR only once."""
    measured = [_measure(predictions, references) for predictions in systems]
    if with_meteor:
        try:
            for counts, part in zip(measured, _meteor(systems, references), strict=True):
                counts["meteor"] = part
        except M2TSError as error:
            say(f"METEOR is left out, as {error}")
    return [{key: counts[key] for key in METRICS if key in counts} for counts in measured]


def scores(counts: Counts) -> dict[str, float]:
    return {key: round(float(METRICS[key].score(rows.sum(0))), 4) for key, rows in counts.items()}


def signatures(keys: Iterable[str], *, tokenized: bool = True) -> dict[str, str]:
    """All that it takes to get each score again."""

    def signature(metric: Metric) -> str:
        versions = [f"{name}:{version(name)}" for name in (metric.library, "m2ts") if name]
        return "|".join([metric.signature, *["pretokenized:m2ts"] * tokenized, *versions])

    return {key: signature(METRICS[key]) for key in keys}


def _meteor(systems: Sequence[Sequence[str]], references: Sequence[str]) -> list[np.ndarray]:
    if not has_java():
        raise M2TSError("there is no working java on PATH")
    pairs = (pair for system in systems for pair in zip(system, references, strict=True))
    return np.split(meteor_counts(pairs), len(systems))


def _measure(predictions: Sequence[str], references: Sequence[str]) -> Counts:
    sides = (predictions, references)
    words = [[text.split() for text in side] for side in sides]
    lowered = [[CODEXGLUE_WORD.findall(text.lower()) for text in side] for side in sides]
    ngrams = NGrams.of(*words)
    counts = bleu.bleu_counts(ngrams)
    by_sentence = {
        "bleu": bleu.add_one_bleu(counts),
        "bleu_codexglue": bleu.codexglue_bleu(bleu.bleu_counts(NGrams.of(*lowered))),
        "bleu_nltk": bleu.nltk_bleu(counts),
        "rouge_l": np.array([rouge_l(*pair) for pair in zip(*words, strict=True)]),
        "cider": cider(ngrams),
    }
    means = {key: np.stack([row, np.ones(len(row))], 1) for key, row in by_sentence.items()}
    return means | {"bleu_corpus": counts}
