"""Code as programmers space it, which is how a pretrained model knows it."""

import re

# Gaps that programmers do not leave.
ODD_SPACE = re.compile(r" (?=[.,;:(\[)\]<>]|\+\+|--)|(?<=[.(\[<!@]) ")


def close_up(spaced: str) -> str:
    """Code with a space between every two tokens."""
    return ODD_SPACE.sub("", spaced)


def as_typed(code: str) -> str:
    """Only a tokenised corpus's changes, which is on one line and has spaces around each `(`."""
    is_tokenised = "\n" not in code and code.count("(") == code.count(" ( ")
    return close_up(code) if is_tokenised else code
