"""From the model's lower-case words to a sentence."""

from collections.abc import Sequence
from itertools import pairwise

from m2ts.syntax.typeset import typeset, with_stop

CLOSER = {"(": ")", "[": "]", "{": "}"}
# A phrase with one of these means more when it is said again, as in "list of list of strings".
LINKS = set(
    "about after as at before by for from in inside into of on over per to with within".split()
)
MAX_NESTING = 4  # beyond which the decoder is taken to be stuck
MEANT_TWICE = set("again dot had less long more over plus star that very".split())


def without_repeats(words: Sequence[str]) -> list[str]:
    """Drop a phrase that follows itself, directly or across a conjunction, and adds nothing."""
    kept: list[str] = []
    for word, following in pairwise([*words, "."]):
        kept.append(word)
        del kept[len(kept) - _repeated(kept, ends_clause=following in ".,;:)") :]
    return kept


def _repeated(words: list[str], ends_clause: bool) -> int:
    """How many of the last words only repeat those before them."""
    for size in range(1, len(words) // 2 + 1):
        phrase, before = words[-size:], words[:-size]
        if before[-size:] == phrase:
            copies = _copies_with_meaning(phrase)
            if before[-size * copies :] == phrase * copies:
                return size
        # Within a clause, the second may begin a longer name: "the file and the file name".
        elif ends_clause and before[-size - 1 :] in ([*phrase, "and"], [*phrase, "or"]):
            return 0 if phrase[0] in MEANT_TWICE else size + 1
    return 0


def _copies_with_meaning(phrase: list[str]) -> int:
    if len(phrase) == 1:
        is_plain_word = phrase[0][0].isalpha() and phrase[0] not in MEANT_TWICE
        return 1 if is_plain_word else MAX_NESTING
    is_sentence = len(phrase) > 2 and phrase[-1] == "."
    nests = any(word in LINKS or not word[0].isalpha() for word in phrase)
    return MAX_NESTING if nests and not is_sentence else 1


def as_prose(words: Sequence[str], code: str) -> str:
    return with_stop(typeset(_balanced(without_repeats(words)), code))


def _balanced(words: list[str]) -> list[str]:
    """Without the brackets that open and never close, or close what never opened."""
    opened: list[int] = []
    stray = set()
    for place, word in enumerate(words):
        if word in CLOSER:
            opened.append(place)
        elif word in CLOSER.values():
            stray.add(place) if not opened else opened.pop()
    return [word for place, word in enumerate(words) if place not in stray and place not in opened]
