"""Putting a placeholder for each literal, in Java and Python alike."""

import re

from m2ts.syntax.subtokens import subtokens

# Each kind also matches the placeholder that JAH has for it already.
LITERAL = re.compile(
    r"""(?P<str>(?:\b[rbufRBUF]{1,2})?(?P<quote>\"\"\"|'''|["'])(?:\\.|.)*?(?:(?P=quote)|\Z)|\b_STR\b)
    |(?P<num>(?<![\w.])\.?\d(?:[eE][-+]|[\w.])*|\b_NUM\b)
    |(?P<bool>\b(?:true|false|True|False|_BOOL)\b)""",
    re.VERBOSE | re.DOTALL,
)


def subtokens_without_literals(code: str) -> list[str]:
    """With <str>, <num> and <bool>, which no subtoken can be spelt like."""
    words, done = [], 0
    for literal in LITERAL.finditer(code):
        words += [*subtokens(code[done : literal.start()]), f"<{literal.lastgroup}>"]
        done = literal.end()
    return words + subtokens(code[done:])
