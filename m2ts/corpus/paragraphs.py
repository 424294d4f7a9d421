"""What the first paragraphs of Javadoc and of docstrings have in common."""

import re

from m2ts.corpus.sentences import UNSPACED

# What authors call the summary, in a heading or a label before it.
SUMMARY_NAMES = (
    r"(?i:(?:(?:short|brief|function|method) )?(?:summary|description)|brief|overview|purpose"
    r"|synopsis)"
)
LABEL = re.compile(
    rf"\A\s*+(?:[@\\]{SUMMARY_NAMES}\b:?"
    rf"|[:*]*+{SUMMARY_NAMES}\**+(?: ?:(?!:)(?:\*\*(?=\s))?|[ \t]*+(?=\n)))"
)
RULE_LINE = re.compile(r"^[ \t]*+[-=*#~_+/^]{3,}+[ \t]*+$", re.MULTILINE)
UNSPACED_BREAK = re.compile(rf"(?<=[{UNSPACED}])[ \t]*+\n[ \t]*+(?=[{UNSPACED}])")


def without_label(text: str) -> str:
    return LABEL.sub("", text)


def first_paragraph(text: str) -> str:
    """On one line. A rule parts paragraphs as a blank line does."""
    text = without_label(RULE_LINE.sub("", text)).strip()
    paragraph = re.split(r"\n\s*\n", text, maxsplit=1)[0]
    return " ".join((paragraph if text.isascii() else UNSPACED_BREAK.sub("", paragraph)).split())
