"""From the model's lower-case words to a sentence."""

import re
from collections import Counter
from collections.abc import Sequence

from m2ts.syntax.subtokens import split_identifier

# Gaps that the tokeniser opened: before closing marks, after opening ones, and inside words.
NO_SPACE = re.compile(
    r" (?=[.,;:!?%)\]}])|(?<=[(\[{$#@]) | (?=[-/] \w)(?<=\w )|(?<=\w [-/]) (?=\w)"
)
APOSTROPHE = re.compile(r"(?<=\w) ' (?=(?:s|t|re|ll|ve|d|m)\b)")
QUOTED = re.compile(r"""(?<!\w)(["'`]) (.*?) \1(?!\w)""")
ABBREVIATION = re.compile(r"\b(e\.|i\.) ([ge]\.)")
DOTTED = re.compile(r"\b(\w+)\. (?=(\w+))")
CLOSER = {"(": ")", "[": "]", "{": "}"}


def without_repeats(words: Sequence[str]) -> list[str]:
    """Drop a phrase that follows itself, directly or across a conjunction."""
    kept: list[str] = []
    for word in words:
        kept.append(word)
        for size in range(1, len(kept) // 2 + 1):
            phrase, before = kept[-size:], kept[:-size]
            if before[-size:] == phrase and any(w[0].isalpha() for w in phrase):
                del kept[-size:]
                break
            if (
                before[-1] in ("and", "or")
                and before[-size - 1 : -1] == phrase
                and _is_content(phrase)
            ):
                del kept[-size - 1 :]
                break
    return kept


def _is_content(phrase: list[str]) -> bool:
    # "the" returns in "sets the and the ..." only by accident, and more words will follow it.
    return len(phrase) > 1 or len(phrase[0]) > 3


def spellings(code: str) -> dict[str, str]:
    """How the code spells those of its names that could not be taken for plain words."""
    names = Counter(re.findall(r"[^\W\d]\w*", code))
    spelt: dict[str, str] = {}
    for name, _ in names.most_common():
        is_acronym = name.isupper() and 1 < len(name) <= 4 and name.lower() not in names
        if len(split_identifier(name)) > 1 or name.startswith("_") or is_acronym:
            spelt.setdefault(name.lower(), name)
        elif name in ("None", "True", "False"):
            spelt[name.lower()] = name
    return spelt


def as_prose(words: Sequence[str], code: str) -> str:
    spelt = spellings(code)
    words = [spelt.get(word, word) for word in _balanced(without_repeats(words))]
    text = QUOTED.sub(r"\1\2\1", APOSTROPHE.sub("'", " ".join(words)))
    text = ABBREVIATION.sub(r"\1\2", NO_SPACE.sub("", text)).replace(" ()", "()")

    def join_or_capitalise(dot: re.Match[str]) -> str:
        before, after = dot[1], dot[2]
        is_number = before.isdigit() and after.isdigit()
        is_path = re.search(rf"\b{before}\s*\.\s*{after}\b", code, re.IGNORECASE)
        return f"{before}." if is_number or is_path else dot[0]

    text = DOTTED.sub(join_or_capitalise, text).strip(" ,;:-")
    text = re.sub(
        r"(?:^|(?<=[.!?] )(?<!\.[ge]\. ))\w+",
        lambda word: word[0] if word[0].lower() in spelt else word[0].capitalize(),
        text,
    )
    return text if not text or text.endswith((".", "!", "?")) else f"{text}."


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
