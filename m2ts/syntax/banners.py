"""Telling a comment that heads a group of functions from one that documents a function."""

import re
from itertools import islice

WORD = re.compile(r"[^\W_]+")
RULE = r"[-=*#~_+/─━═]"
RULED = re.compile(rf"{RULE}{{3}}")
FLANKED = re.compile(rf"^[^\w\n]*?{RULE}{{3}}[^\w\n]*+\w.*{RULE}{{3}}[^\w\n]*+$", re.MULTILINE)
TAG_OR_STOP = re.compile(r"@\w|[^\W\d][.?。](?!\w)")
DELIMITER = re.compile(r"\A\s*/\*\*|\*\*?/\s*\Z|^[ \t]*///", re.MULTILINE)
LONGEST = 1000  # characters
MOST_WORDS = 8

MEMBERS = "accessors constructors functions getters helpers methods mutators setters".split()
GROUPS = [
    *MEMBERS,
    *"api callbacks constants fields implementation implementations interface members".split(),
    *"operations overrides properties section stuff tests utilities variables".split(),
]
QUALIFIERS = "abstract and helper internal other private protected public static utility".split()
VERB = re.compile(
    r"(?:add|build|call|check|clear|close|compute|convert|create|delete|find|get|handle|init\w*"
    r"|load|make|open|parse|print|read|register|remove|reset|return|run|save|set|update|write)s?"
)


def is_banner(comment: str) -> bool:
    """`comment` has its delimiters, which may be part of the decoration."""
    words = [word[0].lower() for word in islice(WORD.finditer(comment), MOST_WORDS + 1)]
    if len(words) > MOST_WORDS or len(comment) > LONGEST:
        return False
    is_ruled = RULED.search(DELIMITER.sub("", comment))
    if not words:
        return bool(is_ruled)
    if words[-1] in MEMBERS and set(words) <= {*GROUPS, *QUALIFIERS}:
        return True
    if VERB.fullmatch(words[0]) or TAG_OR_STOP.search(comment):
        return False
    if is_ruled and (words[0] in MEMBERS or words[-1] in GROUPS):
        return True
    is_title = len(words) < 5 and not {"a", "an", "the"} & set(words)
    is_bare = len(words) == 1 or comment.isupper()
    return is_title and bool(FLANKED.search(comment) or (is_ruled and is_bare))
