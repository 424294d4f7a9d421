"""The words of Java and Python that are no variable's name."""

from keyword import kwlist

JAVA_WORDS = (
    "boolean byte case catch char default do double false final float instanceof int long new null "
    "private protected public short static super switch this throw throws true void"
)
KEYWORDS = frozenset([*kwlist, *JAVA_WORDS.split()])
