"""Telling the files that a tool wrote from those that people did."""

import re

HEAD_BYTES = 10_000  # room for a licence before the notice
FIRST_DEFINITION = re.compile(
    rb"(?m)^[ \t]*+(?:(?:public|abstract|final|async)[ \t]++)*+"
    rb"(?:class|interface|enum|record|def)[ \t]++\w++[ \t]*+(?:[(:{<\[]|extends|implements|\r?$)"
)
# A comment or docstring above the first definition that speaks of the file, not of what it handles.
NOTICE = re.compile(
    rb"""(?mx) ^[ \t]*+ (?:\xef\xbb\xbf)? [-\#/*!=<>"' \t]*+ (?i:(?:note|warning|p)\W++)? (?:
        Generated\ (?:by|from|with|using|on|at|automatically|(?:\w+\ ){0,3}(?:code|file))\b
        | (?:Auto(?:matically)?|Machine)[- ]?[gG]enerated\b (?!\ (?:method|constructor|catch))
        | (?:AUTO(?:MATICALLY)?[- ]?)?GENERATED\b
        | (?i: (?:auto-?|(?:this\ )?(?:code|file)\ )generated\ (?:by|from|file|code)\b
            | th(?:is|e\ following)\ (?:\w+\ )?(?:file|code|module|class|source)
              \ (?:is|was|has\ been)\ (?:\w+ly\ |auto[- ]?|machine[- ])?generated\b
            | this\ is\ an?\ (?:\w+ly\ |auto[- ]?|machine[- ])?generated\b
            | form\ implementation\ generated\b
            | do\ not\ (?:edit|modify)(?:\ this\ file)?(?:\ (?:by\ hand|manually|directly))?\W*$
        )
    )"""
)
# Further down, these words in lower case are as likely to be the middle of a sentence.
OPENING_NOTICE = re.compile(
    rb'(?:#(?:!|.*coding).*\n)*[#/*"\s]++(?:\w+ly )?generated (?:by|from)\b'
)
# A comment that leaves no doubt, wherever it stands.
MARK = re.compile(
    rb"(?im)^[ \t]*+(?:#|//|/?\*)"
    rb"(?:(?=.{0,200}generated\b).{0,400}\bdo not (?:edit|modify)|.{0,200}@generated\b(?! NOT))"
)


def is_generated(source: bytes) -> bool:
    head = source[:HEAD_BYTES]
    definition = FIRST_DEFINITION.search(head)
    preamble = head[: definition.start()] if definition else head
    return any(
        (
            OPENING_NOTICE.match(head),
            NOTICE.search(preamble),
            MARK.search(preamble),
            MARK.search(head, 0, 2000),
        )
    )
