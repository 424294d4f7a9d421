"""Splitting code into tokens and subtokens, and summaries into words."""

import re
from functools import lru_cache

# `>` never joins another, so that `List<List<T>>` reads alike however it is spaced.
CODE_TOKEN = re.compile(r"\w+|[-+*/%&|^=!<>:]=|&&|\|\||\+\+|--|->|::|\S")
WORD = re.compile(r"\w+|\S")
HUMP = re.compile(r"A+(?!a)|A?a+|0+")


def _shape(character: str) -> str:
    if character.isalpha():
        return "A" if character.isupper() else "a"
    return "0" if character.isalnum() else "_"


@lru_cache(maxsize=2**16)
def split_identifier(token: str) -> tuple[str, ...]:
    """`parseHTTP_reply2` gives parse, http, reply, 2. Punctuation stays as it is."""
    humps = HUMP.finditer("".join(map(_shape, token)))
    return tuple(token[hump.start() : hump.end()].lower() for hump in humps) or (token,)


def subtokens(text: str) -> list[str]:
    return [part for token in CODE_TOKEN.findall(text) for part in split_identifier(token)]


def summary_words(summary: str) -> list[str]:
    return WORD.findall(summary.lower())
