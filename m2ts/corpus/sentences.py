"""Where the first sentence of a paragraph ends."""

# ruff: noqa: RUF001 (the look-alike punctuation is meant)

import re

CLOSERS = "\"')\\]”’」』）"
# Chinese and Japanese, Devanagari, Arabic, Urdu, Armenian and Ethiopic stops need no space.
STOPS = "。｡！？।؟۔։።"
UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"  # Han, kana and their punctuation
STOP = re.compile(
    rf"(?:[{STOPS}]|．(?!\d))[{STOPS}{CLOSERS}]*+"
    rf"|(?<=[{UNSPACED}])[.!?](?=[{UNSPACED}])"
    rf"|(?:(?<!\.)\.|(?<=\w)[!?])(?:(?= |$)|(?<=\w\.)[{CLOSERS}]++(?= [A-Z]))"
)
BRACKETS = re.compile(r"(?<=.)(?:\([^()]*+\)|（[^（）]*+）|「[^「」]*+」)")

# These never end a sentence.
LEAD_INS = set(
    "a.k.a approx bzw cf d.h dr e.g eg eq ggf i.e ie mr mrs n.b prof resp viz vs w.r.t z.b".split()
)
# These do, unless what follows is in lower case or a number.
ABBREVIATIONS = set(
    """abs aka alt appr apr arb asc assoc aug avail avg ca calc ch chap co coef coeff cond
    config corp corresp dec deg dept desc dev diff dim dist eqn eqns eqs equiv esp est etc
    evtl ex excl ext feb fig figs freq horiz hr hrs inc incl inkl jan lat lon ltd max min mins
    misc msec neg nov nr num oct opt orig pct perc pos pp prec prev prob qty ref refs rel rev
    sec secs sect sep sept spec sq std stdev temp tot univ usw var ver vert vol wrt""".split()
)
NUMBERED = {"no", "nos", "p", "v"}  # as in "no. 5" and "no. of rows"
DOTTED = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]")  # U.S, i.i.d, Ph.D
OPENERS = re.compile(
    r"(?:A|All|An|Any|As|By|Default|Each|For|If|In|It|No|Note|On|Only|Otherwise|Return|See|The"
    r"|Then|These|This|To|Use|Used|We|When|You|[A-Z][a-z]+s)\b"
)


def first_sentence(paragraph: str) -> str:
    """`paragraph` is plain text on one line."""
    for stop in STOP.finditer(paragraph):
        if stop.end() == len(paragraph):
            break
        if not _is_aside(stop, paragraph) and not _goes_on(stop, paragraph):
            return paragraph[: stop.end()]
    return paragraph


def _is_aside(stop: re.Match[str], paragraph: str) -> bool:
    asides = BRACKETS.finditer(paragraph)
    return any(aside.start() < stop.start() and stop.end() < aside.end() for aside in asides)


def _goes_on(stop: re.Match[str], paragraph: str) -> bool:
    before, after = paragraph[: stop.start()], paragraph[stop.end() :].lstrip()
    if stop[0][0] not in ".!?":
        # A Japanese quotation may be followed by a particle.
        return stop[0].endswith(("」", "』", "）")) and bool(re.match("[ぁ-ん]", after))
    is_lower = after[0].islower()
    if stop[0][0] != ".":
        return is_lower and not before.islower()  # as in "Computes n! for small n"
    *earlier, last = before.split(" ")
    word = re.split(r"[^\w.]", last)[-1]
    folded = word.lower()
    if folded in LEAD_INS or before.endswith("et al") or before.isdigit():
        return stop[0] == "."
    if folded in NUMBERED and re.match(r"\d|of\b", after):
        return True
    if folded in ABBREVIATIONS or DOTTED.fullmatch(word):
        if word.istitle() and not OPENERS.match(after):  # "U.S. English", "Max. Speed"
            return True
        return bool(re.match(r"\(?[a-zà-ÿ\d]", after))
    if not last:  # as in "Splits at each . in a name"
        return is_lower and not before.islower()
    return _is_initial(word, earlier, after)


def _is_initial(word: str, earlier: list[str], after: str) -> bool:
    """As in "by Donald E. Knuth" and "by J. R. Smith", but not "Inverts matrix A. Fails if"."""
    if len(word) != 1 or not word.isupper() or not after[0].isupper():
        return False
    follows_name = len(earlier) > 1 and re.fullmatch(r"[A-Z](?:[a-z]+|\.)", earlier[-1])
    return bool(re.match(r"[A-Z]\. ", after) or (follows_name and not OPENERS.match(after)))
