"""A sentence as its language's documentation has it: "Return" in Python, "Returns" in Java."""

import re
from collections.abc import Sequence

from m2ts.syntax.typeset import with_stop

# The verbs that summaries begin with. A word that is as often a noun there is left out.
VERBS = """
    abort accept access acquire activate adapt add adjust advance allocate allow analyze append
    apply assemble assert assign associate attach attempt await begin bind build calculate call
    cancel cast change check choose clean clear clone close coerce collect combine commit compare
    compile complete compose compress compute concatenate configure connect construct consume
    convert copy count create declare decode decompress decorate decrement decrypt define delete
    derive describe deserialize destroy detach detect determine disable discard disconnect dispatch
    display divide do download draw drop dump emit enable encode encrypt ensure enter escape
    establish estimate evaluate execute exit expand export extend extract fetch fill filter find
    finish fit fix flatten flush format generate get give guess handle identify implement import
    increase increment indicate infer initialise initialize insert install instantiate interpret
    invalidate invoke iterate join launch let list load locate lock log look make map mark match
    merge modify move multiply normalize notify obtain open override pack parse pass patch perform
    pick plot pop populate prepare prevent print process produce provide push put raise read
    rebuild receive record reduce refresh register release reload remove rename render replace
    report represent request reset resize resolve restore resume retrieve return reverse rewrite
    rotate run sanitize save scale scan schedule search seek select send serialize set show shut
    simplify skip solve sort specify split start stop store strip submit substitute subtract swap
    take tell terminate test throw tokenize transform translate traverse trigger trim truncate try
    turn unpack unregister unwrap update upload use validate verify visit wait walk warn wrap write
    yield
""".split()
PREAMBLE = re.compile(r"\AThis (?:method|function) (?=\w+s\b)")
# Another word is taken for a verb if it ends like one, and one of these follows it.
THIRD_PERSON = re.compile(r"(?!always|perhaps|besides|towards)[a-z]{2,}[^aisu]s")
ARTICLES = {"a", "all", "an", "the", "this", "whether"}


def _third_person(verb: str) -> str:
    if re.search(r"[^aeiou]y\Z", verb):
        return f"{verb[:-1]}ies"
    return verb + ("es" if verb.endswith(("s", "sh", "ch", "x", "o")) else "s")


HABITS = {
    "java": {verb: _third_person(verb) for verb in VERBS},
    "python": {_third_person(verb): verb for verb in VERBS},
}


def as_documented(words: Sequence[str], language: str) -> str:
    text = PREAMBLE.sub("", " ".join(words)).rstrip(" ,;:")
    first, *rest = (text.replace("`", "") if language == "java" else text).split(" ")
    folded, habit = first.lower(), HABITS[language]
    if first in (folded, folded.title()) and _is_verb(folded, rest):
        first = habit.get(folded, _unlisted(folded, language)).title()
        if rest[:1] in (["and"], ["or"]) and len(rest) > 2:  # as in "Create and return"
            rest[1] = habit.get(rest[1], rest[1])
    return with_stop(" ".join([first, *rest]))


def _is_verb(word: str, rest: list[str]) -> bool:
    if any(word in habit for habit in HABITS.values()):
        return rest[:1] != ["of"]
    return bool(THIRD_PERSON.fullmatch(word)) and not ARTICLES.isdisjoint(rest[:1])


def _unlisted(verb: str, language: str) -> str:
    """One that is listed has its language's form already, and any other is in the third person."""
    if language == "java" or verb in VERBS:
        return verb
    return re.sub(r"(?<=..[^aeiou])ies\Z", "y", re.sub(r"(ss|sh|ch|x)es\Z|(?<!ie)s\Z", r"\1", verb))
