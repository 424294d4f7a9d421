"""Saying how many functions there were of each kind."""

from collections import Counter

from m2ts.console import say


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def say_left(left: Counter[str], verb: str = "left") -> None:
    if left:
        say(f"{verb} {counted(left.total(), 'function')} undocumented:")
    for reason, count in left.most_common():
        say(f"{count:>7,} {reason}")
