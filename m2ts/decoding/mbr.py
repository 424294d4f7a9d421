"""Minimum-Bayes-risk choice: the summary that would score best against the model's own samples."""

from collections.abc import Iterator, Sequence

import numpy as np

from m2ts.decoding.params import DecodeParams
from m2ts.decoding.search import Hypothesis
from m2ts.scoring.pairwise import PairwiseScorer, runs_of

BLEU_SHARE = 0.6  # of a candidate's worth; the rest is ROUGE-L

Words = tuple[int, ...]


def mbr_choice(samples: Sequence[Hypothesis], params: DecodeParams) -> Hypothesis:
    """The most typical sample, improved with parts of the others. It keeps its probability."""
    if len(samples) == 1:
        return samples[0]._replace(agreement=1.0)
    drawn = [tuple(sample.words) for sample in samples]
    scorer, draws = PairwiseScorer(drawn), np.array([sample.draws for sample in samples])

    def worth(candidates: list[Words]) -> np.ndarray:
        each = BLEU_SHARE * scorer.bleu(candidates) + (1 - BLEU_SHARE) * scorer.rouge_l(candidates)
        return each @ draws / draws.sum()

    worths = worth(drawn)
    typical = samples[int(worths.argmax())]._replace(agreement=float(worths.max()))
    best = tuple(typical.words)
    for _ in range(params.splices):
        spliced = dict.fromkeys(new for other in drawn for new in _splices(best, other))
        candidates = [best, *(new for new in spliced if _is_allowed(new, best, params))]
        if (better := candidates[worth(candidates).argmax()]) == best:
            break
        best = better
    return typical._replace(words=list(best))


def _splices(first: Words, second: Words) -> Iterator[Words]:
    """One up to a word that both have, and the other from there on."""
    for i, word in enumerate(first):
        for j, other in enumerate(second):
            if word == other:
                yield first[:i] + second[j:]
                yield second[:j] + first[i:]


def _is_allowed(new: Words, old: Words, params: DecodeParams) -> bool:
    return (
        params.min_length <= len(new) <= params.max_length
        and _repeats(new, 2) <= _repeats(old, 2)  # stammering can score well, but reads badly
        and not _repeats(new, params.no_repeat)
    )


def _repeats(words: Words, n: int) -> int:
    runs = list(runs_of(words, n))
    return len(runs) - len(set(runs))
