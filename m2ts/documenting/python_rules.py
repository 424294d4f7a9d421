"""Which functions of a Python program to leave undocumented."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import get_origin

from m2ts.documenting.hierarchy import Class, lineage, note_followers
from m2ts.documenting.python_outline import Definition, Outline
from m2ts.documenting.python_scope import VARIABLE, Scope, last_name
from m2ts.documenting.python_sources import Sources
from m2ts.documenting.reasons import Asked, Reason, Verdicts

# Safe to import for their classes' members, and not given to reading a subclass's docstrings, as
# `cmd` and `unittest` are.
VISIBLE_MODULES = set(
    "abc argparse builtins collections collections.abc configparser contextlib datetime enum io "
    "json logging numbers pathlib queue string textwrap threading typing".split()
)
PROPERTY = re.compile(r"builtins\.property|functools\.cached_property|abc\.abstractproperty")
HARMLESS_DECORATOR = re.compile(
    rf"""{PROPERTY.pattern} | builtins\.(class|static)method | abc\.abstract\w+
    | functools\.(cache|lru_cache|singledispatch(method)?) | contextlib\.(async)?contextmanager
    | typing\.(final|no_type_check) | atexit\.register
    | pytest\.(fixture|mark\..+) | unittest\.mock\.patch.*""",
    re.VERBOSE,
)
TELLING_DECORATORS = {
    "overload": Reason.OVERLOAD,
    "override": Reason.OVERRIDE,
    "overrides": Reason.OVERRIDE,
    "setter": Reason.ACCESSOR,
    "deleter": Reason.ACCESSOR,
    "wraps": Reason.WRAPPER,
}
# These only call a function that they are handed.
HARMLESS_CALLEE = re.compile(
    r"""builtins\.(bool|callable|filter|isinstance|iter|len|map|print|repr|str)
    | functools\.(cmp_to_key|partial|reduce) | collections\.defaultdict
    | (asyncio|atexit|itertools|multiprocessing|os|re|signal|threading|timeit|weakref)\..+""",
    re.VERBOSE,
)
UNSEEN = Class()


def judge(
    program: Mapping[Path, bytes], asked: Asked, *, public_only: bool
) -> dict[Path, Verdicts]:
    """The functions asked about, with any reason to leave each."""
    sources = Sources(program)
    verdicts: dict[Path, Verdicts] = {path: [] for path in asked}
    undecided: list[tuple[Path, Definition]] = []
    for path, places in asked.items():
        outline = sources.outline(path)
        for function in (f for f in outline.functions if f.place in places):
            is_broken = function.reason is Reason.BROKEN
            if public_only and not is_broken and not outline.is_public(function.own):
                verdicts[path].append((function.place, Reason.PRIVATE))
            elif _is_special(function):
                verdicts[path].append((function.place, Reason.SPECIAL))
            else:
                undecided.append((path, function))
    if undecided:
        whole = Program(sources, [function for _, function in undecided])
        for path, function in undecided:
            verdicts[path].append((function.place, whole.reason(function)))
    return verdicts


class Program:
    """As much of one as it takes to judge some of its functions."""

    def __init__(self, sources: Sources, functions: list[Definition]) -> None:
        self._sources = sources
        self._classes: dict[str, list[Class]] = defaultdict(list)
        self._used: set[str] = set()  # as values, by their full names
        self._used_members: set[tuple[Class | None, str]] = set()  # of a class, or of any object
        self._exposed: set[str] = set()  # modules and classes whose members' docstrings are read
        sources.parse_readers_of_members()
        sources.parse_subclasses({last_name(f.around.name) for f in functions if f.around.cls})
        names = sources.parse_users({function.name for function in functions})
        users = [*sources.parsed]
        self._link()
        for outline in users:
            self._note_uses(outline, names)
        self._exposed_classes = {c for name in self._exposed for c in self._classes.get(name, [])}

    def reason(self, function: Definition) -> Reason | None:
        decorators = {
            name for head in function.heads for name in self._resolve(head, function.around)
        }
        endings = sorted(map(last_name, decorators))
        if telling := [TELLING_DECORATORS[e] for e in endings if e in TELLING_DECORATORS]:
            return telling[0]
        if reason := _overriding(function) or function.reason:
            return reason
        if _is_wrapper(function):
            return Reason.WRAPPER
        if not all(map(HARMLESS_DECORATOR.fullmatch, decorators)):
            return Reason.DECORATED
        is_property = any(map(PROPERTY.fullmatch, decorators))
        return Reason.READ if self._may_be_read(function, is_property) else None

    def _may_be_read(self, function: Definition, is_property: bool) -> bool:
        around, name = function.around, function.name
        if function.own.name in self._used or around.name in self._exposed:
            return True
        if around.cls is None:
            return False
        if not self._exposed_classes.isdisjoint(lineage([around.cls])):
            return True
        return not is_property and bool({(around.cls, name), (None, name)} & self._used_members)

    def _resolve(self, dotted: str, scope: Scope) -> set[str]:
        """The full names that a name may stand for, with imports followed to their end."""
        ends, followed = set(), set()
        pending = list(scope.meanings(dotted))
        while pending:
            name = pending.pop()
            prefix = name
            while prefix and prefix not in self._sources.by_import_name:
                prefix = prefix.rpartition(".")[0]
            rest = name[len(prefix) + 1 :]
            step = prefix, rest.partition(".")[0]
            if not prefix or step in followed:
                ends.add(name.replace("typing_extensions.", "typing."))
                continue
            followed.add(step)
            for path in self._sources.by_import_name[prefix]:
                module = self._sources.outline(path).module
                pending += module.meanings(rest) if rest else [module.name]
        return ends

    def _note_uses(self, outline: Outline, wanted: set[str]) -> None:
        if reads_members := _reads_members(outline):
            self._exposed.add(outline.module.name)
            self._exposed.update(definition.own.name for definition in outline.classes)
        for name, scope, callee in outline.uses:
            exposes = reads_members and scope.lists_members
            if not exposes and last_name(name) not in wanted:
                continue
            if all(map(HARMLESS_CALLEE.fullmatch, scope.meanings(callee))):
                continue
            meanings = self._resolve(name, scope)
            self._used |= meanings
            receiver, _, member = name.rpartition(".")
            if receiver in ("self", "cls") and (cls := scope.nearest_class()):
                self._used_members.update((owner, member) for owner in (cls, *cls.hidden))
            elif receiver:
                self._used_members.add((None, member))
            if exposes:
                self._exposed |= meanings

    def _link(self) -> None:
        classes: list[tuple[Class, list[str]]] = []  # each with its bases' full names
        for outline in self._sources.parsed:  # which grows, as the bases' own files are parsed
            for definition in outline.classes:
                cls = definition.own.cls
                assert cls is not None
                cls.members.update(definition.own.bindings)
                self._classes[definition.own.name].append(cls)
                meanings = (self._resolve(head, definition.around) for head in definition.heads)
                classes.append((cls, [name for names in meanings for name in sorted(names)]))
        for cls, bases in classes:
            for name in bases:
                cls.bases += self._classes.get(name) or [_library_class(name)]
        for cls, _ in classes:
            note_followers(cls.bases)


@cache
def _library_class(name: str) -> Class:
    module, _, attribute = name.rpartition(".")
    found = getattr(import_module(module), attribute, None) if module in VISIBLE_MODULES else None
    found = tuple if name == "typing.NamedTuple" else get_origin(found) or found
    if not isinstance(found, type):
        return UNSEEN
    return Class({member for ancestor in found.__mro__ for member in vars(ancestor)})


def _reads_members(outline: Outline) -> bool:
    """Whether a file looks members up, and reads the docstring of what could be any of them."""
    return any(scope.lists_members for scope in outline.scopes) and any(
        meaning.startswith(VARIABLE)
        for name, scope in outline.docstrings_read
        for meaning in scope.meanings(name)
    )


def _is_special(function: Definition) -> bool:
    return bool(function.around.cls) and function.name[:2] == function.name[-2:] == "__"


def _overriding(function: Definition) -> Reason | None:
    name, cls = function.name, function.around.cls
    if cls is None or name.startswith("__"):  # which is private to its class
        return None
    # A mixin passes the call on to a class that it does not name.
    if {"super", f"{VARIABLE}.{name}"} <= function.own.calls:
        return Reason.OVERRIDE
    return cls.overriding(name, [UNSEEN])


def _is_wrapper(function: Definition) -> bool:
    """Whether it is what a decorator returns, and so would lend every function its docstring."""
    if function.name not in function.around.returns:
        return False
    scope: Scope | None = function.around
    while scope and scope.parameters.isdisjoint(function.own.calls):
        scope = scope.parent
    return scope is not None
