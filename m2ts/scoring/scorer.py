"""Measuring systems by every metric that can be had."""

import re
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from m2ts.console import say
from m2ts.errors import M2TSError
from m2ts.scoring import bleu
from m2ts.scoring.cider import cider
from m2ts.scoring.meteor import meteor_counts
from m2ts.scoring.metrics import METRICS, Counts
from m2ts.scoring.ngrams import NGrams
from m2ts.scoring.rouge import rouge_l
from m2ts.scoring.sbert import SentenceEncoder

CODEXGLUE_WORD = re.compile(r"[^\W_]+|\S")

Pairs = Sequence[tuple[str, str]]  # of a prediction and its reference


class Scorer:
    """METEOR and SBERT are slow to start, and optional. One that fails is not tried again."""

    def __init__(self, *, meteor: bool = True, sbert: bool = True) -> None:
        self._is_wanted = {"meteor": meteor, "sbert": sbert}
        self._encoder = SentenceEncoder()

    def measure(
        self,
        systems: Sequence[Sequence[str]],
        references: Sequence[str],
        keys: Collection[str] = METRICS,
    ) -> list[Counts]:
        """Each system's counts. Measuring them together starts METEOR only once."""
        pairs = [pair for system in systems for pair in zip(system, references, strict=True)]

        def optional(key: str, count: Callable[[Pairs], np.ndarray]) -> Counts:
            try:
                return {key: count(pairs)} if key in keys and self._is_wanted[key] else {}
            except M2TSError as error:
                self._is_wanted[key] = False
                say(f"{METRICS[key].title} is left out, as {' '.join(str(error).split())}")
                return {}

        with ThreadPoolExecutor() as background:
            meteor = background.submit(optional, "meteor", meteor_counts)
            measured = [_overlaps(predictions, references) for predictions in systems]
            slow = optional("sbert", self._sbert_counts) | meteor.result()
        for key, rows in slow.items():
            for counts, own in zip(measured, np.split(rows, len(systems)), strict=True):
                counts[key] = own
        return [{key: counts[key] for key in keys if key in counts} for counts in measured]

    def _sbert_counts(self, pairs: Pairs) -> np.ndarray:
        return _for_a_mean(self._encoder.cosines(pairs))


def _overlaps(predictions: Sequence[str], references: Sequence[str]) -> Counts:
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
    return {key: _for_a_mean(row) for key, row in by_sentence.items()} | {"bleu_corpus": counts}


def _for_a_mean(values: np.ndarray) -> np.ndarray:
    """Counts that add up to the values' sum and their number."""
    return np.stack([values, np.ones(len(values))], 1)
