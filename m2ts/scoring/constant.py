"""The one sentence that scores best on every row, to show what smoothed BLEU gives away."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from m2ts.scoring.pairwise import PairwiseScorer

SAMPLE = 2000  # training summaries are plenty to choose a handful of words by
COMMON_WORDS = 20
OUTLINES = 300  # summaries, less their rarer words, among which to look for a start
MAX_WORDS = 50  # of a summary too, as a longer one adds next to nothing
AT_ONCE = 32  # sentences to score

Sentence = tuple[str, ...]


def constant_sentence(summaries: Sequence[str]) -> str:
    """Edit the commonest word, and the most typical summary, for as long as BLEU rises."""
    references = [summary.split()[:MAX_WORDS] for summary in summaries]
    counts = Counter(word for reference in references for word in dict.fromkeys(reference))
    words = [word for word, _ in counts.most_common(COMMON_WORDS)]
    # No other word can match, and as one word they make far fewer n-grams.
    scorer = PairwiseScorer(
        [[word if word in words else "" for word in text] for text in references]
    )
    outlines = Counter(tuple(w for w in text if w in words) for text in references)
    typical = [outline for outline, _ in outlines.most_common(OUTLINES) if outline]
    starts = [(words[0],), _best(scorer, typical or [(words[0],)])]
    return " ".join(_best(scorer, [_climb(scorer, start, words) for start in starts]))


def _climb(scorer: PairwiseScorer, sentence: Sentence, words: list[str]) -> Sentence:
    while (better := _best(scorer, [sentence, *_edits(sentence, words)])) != sentence:
        sentence = better
    return sentence


def _best(scorer: PairwiseScorer, sentences: list[Sentence]) -> Sentence:
    """The first of those that score highest."""
    distinct = list(dict.fromkeys(sentences))
    parts = (distinct[start : start + AT_ONCE] for start in range(0, len(distinct), AT_ONCE))
    return distinct[np.concatenate([scorer.bleu(part).mean(1) for part in parts]).argmax()]


def _edits(sentence: Sentence, words: list[str]) -> Iterator[Sentence]:
    """With a word put in, taken out or replaced."""
    for place in range(len(sentence) + 1):
        for removed in (0, 1):
            for added in [(), *zip(words)]:
                edited = sentence[:place] + added + sentence[place + removed :]
                if 0 < len(edited) <= MAX_WORDS:
                    yield edited
