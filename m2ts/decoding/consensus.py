"""Minimum-Bayes-risk choice: the summary that would score best against the model's own samples."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from m2ts.decoding.search import Hypothesis
from m2ts.scoring.bleu import add_one_bleu, bleu_counts
from m2ts.scoring.ngrams import NGrams
from m2ts.scoring.rouge import rouge_l

# A few samples are a noisy judge, so a candidate's own log-probability per word counts too.
LIKELIHOOD_WEIGHT = 0.12


def consensus(beams: Sequence[Hypothesis], samples: Sequence[Hypothesis]) -> Hypothesis:
    candidates = list({tuple(found.words): found for found in [*beams, *samples]}.values())
    draws = Counter(tuple(found.words) for found in samples)
    pairs = [(candidate.words, draw) for candidate in candidates for draw in draws]
    bleu = add_one_bleu(bleu_counts(NGrams.of(*zip(*pairs, strict=True))))
    utility = (bleu + [rouge_l(*pair) for pair in pairs]).reshape(len(candidates), -1) / 2
    expected = np.average(utility, axis=1, weights=list(draws.values()))
    likelihood = np.array([candidate.log_p / candidate.steps for candidate in candidates])
    return candidates[int(np.argmax(expected + LIKELIHOOD_WEIGHT * likelihood))]
