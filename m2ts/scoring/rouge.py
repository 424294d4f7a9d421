"""ROUGE-L, Eq. 13 and 14."""

from collections.abc import Sequence

BETA = 1.2


def common_subsequence(first: Sequence[object], second: Sequence[object]) -> int:
    """The longest one's length. A row of the usual table is the bits of one integer."""
    places: dict[object, int] = {}
    for place, word in enumerate(second):
        places[word] = places.get(word, 0) | 1 << place
    row = everything = (1 << len(second)) - 1
    for word in first:
        matched = row & places.get(word, 0)
        row = (row + matched) | (row - matched)
    return len(second) - (row & everything).bit_count()


def rouge_l(prediction: Sequence[object], reference: Sequence[object]) -> float:
    common = common_subsequence(prediction, reference)
    return common and (1 + BETA**2) * common / (len(prediction) + BETA**2 * len(reference))
