"""The summary of a Python docstring, as plain text."""

import re
from inspect import cleandoc

from m2ts.corpus.paragraphs import first_paragraph, without_label
from m2ts.corpus.sentences import first_sentence

SECTION_NAMES = (
    r"(?i:(?:keyword |other )?(?:args|arguments|parameters|params)|kwargs|attributes|inputs?"
    r"|outputs?|returns?|raises|yields?|examples?|usage|notes?|references|see also|warnings?)"
)
UNDERLINE = r"[ \t]*+[-=~^*#+]{3,}+[ \t]*+$"
SECTION = re.compile(
    rf"^[ \t]*+(?::\w+[^:\n]*:(?!`)|@\w+[ :]|\\(?:param|return)\b|>>>|\.\. |```|#{{2,6}} "
    rf"|(?=[A-Z]){SECTION_NAMES}:*+[ \t]*+$)"
    rf"|\n[ \t]*+(?=[A-Z]){SECTION_NAMES}: ",
    re.MULTILINE,
)

ARGUMENTS = r"\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"
BEFORE_NAME = r"(?:(?i:(?:call )?signature|usage):++\s*+)?`*+(?:[\w, ]{1,40} = |def (?!.*\):))?"
CALL = rf"{BEFORE_NAME}[A-Za-z_][\w.]*+(?: (?={ARGUMENTS} *+-+>))?{ARGUMENTS}"
ARROW = r"\s*+(?:--?>|=>|<==>)"
DASH = r"[ \t]++--?[ \t]++(?=[A-Za-z]++ )"
PROSE = r"\s*+[A-Z]\w*+ [^\s:]"
# What may stand above the summary.
PREAMBLE = re.compile(
    r"\A\s*+(?:"
    + "|".join(
        [
            # A signature, with what it returns, and then a new line, a dash or a stop.
            rf"{CALL}{ARROW}\s*+(?>{ARGUMENTS}|.)*?(?:$|{DASH}|\.[ \t]++(?=[A-Z]))",
            rf"{CALL}(?:[`:]*+[ \t]*+$|{DASH}|: )",
            rf"--$|{UNDERLINE}",
            # A title of a word or two that has prose below it.
            rf"(?!{SECTION_NAMES}:?$)[\w()]++(?:[ .][\w()]++)?:?\n{UNDERLINE}(?={PROSE})",
            rf"#{{1,6}} (?!{SECTION_NAMES}$)[^.\n]*+(?={PROSE})",
            # A directive, such as `.. deprecated::`, with the lines that belong to it.
            r"\.\. .*+(?:\n.++|\n++[ \t].*+)*+",
        ]
    )
    + ")",
    re.MULTILINE,
)
# Old docstrings go on from the arrow in prose: `pop(key) -> value, remove a key and return it`.
PROSE_AFTER_ARROW = re.compile(rf"\A\s*+{CALL}{ARROW} *+(?:\w++[,.] ++)?(?=(?:[A-Za-z]++ ){{4}})")
REST_MARKUP = [
    (re.compile(r"``(.+?)``"), r"\1"),
    (re.compile(r"(?::\w+){0,2}:?`([^`<]+?) <[^`>]+>`_{0,2}"), r"\1"),
    (re.compile(r"(?::\w+){1,2}:`~(?:[\w.]*\.)?([^`]+)`"), r"\1"),
    (re.compile(r"(?:(?::\w+){1,2}:)?`([^`]+)`_{0,2}"), r"\1"),
    (re.compile(r"(?<![\w*])(\*{1,2})(\w[^*]*?)(?<=\S)\1(?![\w*])"), r"\2"),
    (re.compile(r"\[([^\[\]]++)\]\(https?:[^()\s]++\)"), r"\1"),
    (re.compile(r" ?\[\w+\]_"), ""),
    (re.compile(r"::$"), ":"),
]


def docstring_summary(docstring: str) -> str:
    text = _without_preamble(cleandoc(docstring))
    text = first_paragraph(SECTION.split(text, maxsplit=1)[0])
    for pattern, replacement in REST_MARKUP:
        text = pattern.sub(replacement, text)
    return first_sentence(" ".join(text.split()))


def _without_preamble(text: str) -> str:
    while True:
        text = without_label(text)
        preamble = PROSE_AFTER_ARROW.match(text) or PREAMBLE.match(text)
        if preamble is None:
            return text
        text = text[preamble.end() :]
