"""What the model reads. B counts functions; L, n and T their subtokens, nodes and summary words.

A word is a number in a Lexicon: one below the size of the summary vocabulary is in it, and any
other can only be copied.
"""

from typing import NamedTuple

from torch import Tensor

from m2ts.nn.packing import Packing

# What is known of each word of a retrieved summary, and how many values each fact can take.
HINT_MARKS = {
    "place": 80,  # in its summary
    "rank": 8,  # of its summary among the neighbours
    "votes": 9,  # how many of the neighbours' summaries have the word
    "closeness": 25,  # the neighbour's cosine, in steps
    "in_code": 4,  # whether the word is in this function, and whether in the neighbour
}


WORD_PIECES = 4  # the most of a word that an adviser reads


class Code(NamedTuple):
    packing: Packing
    ids: Tensor  # [B, L] in the code vocabulary
    words: Tensor  # [B, L]
    identifiers: Tensor  # [B, L] the word for the whole token, or PAD if it has one subtoken


class Trees(NamedTuple):
    packing: Packing
    vectors: Tensor  # [B, n, node width]
    powers: list[Tensor]  # [B, n, n] for each scale


class Hints(NamedTuple):
    packing: Packing
    words: Tensor  # [B, H] the neighbours' summaries, end to end
    marks: Tensor  # [B, H, len(HINT_MARKS)]


class Prompt(NamedTuple):
    """What an adviser reads before the summary. A piece of 0 is padding."""

    packing: Packing
    pieces: Tensor  # [B, P, WORD_PIECES] the code's one at a time, then a hint's word by word
    spellings: Tensor  # [words, WORD_PIECES] for the whole Lexicon


class Summaries(NamedTuple):
    packing: Packing
    inputs: Tensor  # [B, T] BOS, then the words
    targets: Tensor  # [B, T] the words, then EOS


class Batch(NamedTuple):
    code: Code
    trees: Trees | None
    hints: Hints | None
    prompt: Prompt | None
    summaries: Summaries | None
