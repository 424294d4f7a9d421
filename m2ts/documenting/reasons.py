"""Why a function with no documentation is given none."""

from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path


class Reason(StrEnum):
    """Each value reads on from a count."""

    LINKED_OUT = "behind a link that leads out of the tree"
    HARD_LINKED = "in files with another hard link"
    ODD_NAME = "in files whose path is not UTF-8"
    INSTALLED = "in installed packages"
    GENERATED = "in generated code"
    PRIVATE = "not public, which only --all takes in"
    BROKEN = "in or beside code that does not parse"
    OVERRIDE = "overriding a method, whose documentation a new one would hide"
    MAY_OVERRIDE = "perhaps overriding a method of a class that was not read"
    SPECIAL = "with a special name such as `__init__`, which Python documents"
    OVERLOAD = "declaring an overload"
    ACCESSOR = "setting or deleting a property"
    WRAPPER = "wrapping another function"
    DECORATED = "with a decorator that may read the docstring"
    READ = "with a docstring that the program may read"
    COMPUTED = "with a computed docstring"
    STUB = "with only `pass` or `...` for a body"
    DIRECTIVE = "with a comment that would be parted from its line"


Place = tuple[int, str]  # a function's line and name
Asked = Mapping[Path, set[Place]]  # the functions to be judged, in each file
Verdicts = list[tuple[Place, Reason | None]]  # a file's functions, with any reason to leave each
