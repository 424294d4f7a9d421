"""Lower-case words, spaced and spelt as a programmer would write them."""

import re
from collections import Counter
from collections.abc import Sequence

from m2ts.syntax.subtokens import split_identifier, summary_words

# Gaps that the tokeniser opened: before closing marks, after opening ones, and inside words.
NO_SPACE = re.compile(
    r" (?=[.,;:!?%)\]}])|(?<=[(\[{$#@]) | (?=[-/] \w)(?<=\w )|(?<=\w [-/]) (?=\w)"
)
APOSTROPHE = re.compile(r"(?<=\w) ' (?=(?:s|t|re|ll|ve|d|m)\b)")
QUOTED = re.compile(r"""(?<!\w)(["'`]) (.*?) \1(?!\w)""")
ABBREVIATION = re.compile(r"\b(e\.|i\.) ([ge]\.)")
DOTTED = re.compile(r"\b(\w+)\. (?=(\w+))")


def as_written(summary: str, code: str) -> str:
    """Only a tokenised corpus's summary changes."""
    words = summary_words(summary)
    return typeset(words, code) if words == summary.split() else summary


def with_stop(text: str) -> str:
    return text if not text or text.endswith((".", "!", "?")) else f"{text}."


def typeset(words: Sequence[str], code: str) -> str:
    spelt = spellings(code)
    words = [spelt.get(word, word) for word in words]
    text = QUOTED.sub(r"\1\2\1", APOSTROPHE.sub("'", " ".join(words)))
    text = ABBREVIATION.sub(r"\1\2", NO_SPACE.sub("", text)).replace(" ()", "()")

    def join_or_capitalise(dot: re.Match[str]) -> str:
        before, after = dot[1], dot[2]
        is_number = before.isdigit() and after.isdigit()
        is_path = re.search(rf"\b{before}\s*\.\s*{after}\b", code, re.IGNORECASE)
        return f"{before}." if is_number or is_path else dot[0]

    text = DOTTED.sub(join_or_capitalise, text).strip(" ,;:-")
    return re.sub(
        r"(?:^|(?<=[.!?] )(?<!\.[ge]\. ))\w+",
        lambda word: word[0] if word[0].lower() in spelt else word[0].capitalize(),
        text,
    )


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
