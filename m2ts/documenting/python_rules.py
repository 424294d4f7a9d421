"""Which functions of a Python program to leave undocumented."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import get_origin

from m2ts.documenting.hierarchy import Class, lineage, note_followers
from m2ts.documenting.python_outline import Definition, Outline
from m2ts.documenting.python_scope import VARIABLE, Scope
from m2ts.documenting.reasons import Reason, Verdicts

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


def judge(outlines: list[Outline]) -> Iterator[Verdicts]:
    """For each file of a program, its functions with any reason to leave them."""
    program = Program(outlines)
    for outline in outlines:
        yield [(function.place, program.reason(function)) for function in outline.functions]


class Program:
    def __init__(self, outlines: list[Outline]) -> None:
        self._modules: dict[str, list[Scope]] = defaultdict(list)
        self._classes: dict[str, list[Class]] = defaultdict(list)
        self._used: set[str] = set()  # as values, by their full names
        self._used_members: set[tuple[Class | None, str]] = set()  # of a class, or of any object
        self._exposed: set[str] = set()  # modules and classes whose members' docstrings are read
        for outline in outlines:
            for name in _import_names(outline):
                self._modules[name].append(outline.module)
        self._link([definition for outline in outlines for definition in outline.classes])
        for outline in outlines:
            self._note_uses(outline)
        self._exposed_classes = {c for name in self._exposed for c in self._classes.get(name, [])}

    def reason(self, function: Definition) -> Reason | None:
        decorators = {
            name for head in function.heads for name in self._resolve(head, function.around)
        }
        endings = sorted(name.rpartition(".")[2] for name in decorators)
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
        around, name = function.around, function.place[1]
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
            while prefix and prefix not in self._modules:
                prefix = prefix.rpartition(".")[0]
            rest = name[len(prefix) + 1 :]
            step = prefix, rest.partition(".")[0]
            if not prefix or step in followed:
                ends.add(name.replace("typing_extensions.", "typing."))
                continue
            followed.add(step)
            for module in self._modules[prefix]:
                pending += module.meanings(rest) if rest else [module.name]
        return ends

    def _note_uses(self, outline: Outline) -> None:
        if reads_members := _reads_members(outline):
            self._exposed.add(outline.module.name)
            self._exposed.update(definition.own.name for definition in outline.classes)
        for name, scope, callee in outline.uses:
            if all(map(HARMLESS_CALLEE.fullmatch, scope.meanings(callee))):
                continue
            meanings = self._resolve(name, scope)
            self._used |= meanings
            receiver, _, member = name.rpartition(".")
            if receiver in ("self", "cls") and (cls := scope.nearest_class()):
                self._used_members.update((owner, member) for owner in (cls, *cls.hidden))
            elif receiver:
                self._used_members.add((None, member))
            if reads_members and scope.lists_members:
                self._exposed |= meanings

    def _link(self, definitions: list[Definition]) -> None:
        classes = [(definition, cls) for definition in definitions if (cls := definition.own.cls)]
        for definition, cls in classes:
            cls.members.update(definition.own.bindings)
            self._classes[definition.own.name].append(cls)
        for definition, cls in classes:
            for head in definition.heads:
                for name in sorted(self._resolve(head, definition.around)):
                    cls.bases += self._classes.get(name) or [_library_class(name)]
        for _, cls in classes:
            note_followers(cls.bases)


def _import_names(outline: Outline) -> Iterator[str]:
    """A module's own name, and those that it has from each folder that could be on the path."""
    yield outline.module.name
    for folder in outline.path.parents:
        if not (folder / "__init__.py").exists():
            yield outline.module.name.removeprefix(".".join(folder.parts) + ".")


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
    definitions = [*outline.functions, *outline.classes]
    scopes = [outline.module, *(definition.own for definition in definitions)]
    return any(scope.lists_members for scope in scopes) and any(
        meaning.startswith(VARIABLE)
        for name, scope in outline.docstrings_read
        for meaning in scope.meanings(name)
    )


def _overriding(function: Definition) -> Reason | None:
    name, cls = function.place[1], function.around.cls
    if cls is None:
        return None
    if name.startswith("__"):  # either special, or private to its class
        return Reason.SPECIAL if name.endswith("__") else None
    # A mixin passes the call on to a class that it does not name.
    if {"super", f"{VARIABLE}.{name}"} <= function.own.calls:
        return Reason.OVERRIDE
    return cls.overriding(name, [UNSEEN])


def _is_wrapper(function: Definition) -> bool:
    """Whether it is what a decorator returns, and so would lend every function its docstring."""
    if function.place[1] not in function.around.returns:
        return False
    scope: Scope | None = function.around
    while scope and scope.parameters.isdisjoint(function.own.calls):
        scope = scope.parent
    return scope is not None
