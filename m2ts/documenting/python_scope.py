"""What a name means at a place in a Python file."""

import builtins
from dataclasses import dataclass, field

from m2ts.documenting.hierarchy import Class

VARIABLE = "?"  # what a name means when only running the program would tell


@dataclass(eq=False)
class Scope:
    """A module, class or function."""

    name: str  # dotted; a module's is its absolute path
    parent: "Scope | None" = None
    cls: Class | None = None
    # The dotted names that each of its own names stands for; under `*`, the modules it takes whole.
    bindings: dict[str, set[str]] = field(default_factory=dict)
    parameters: set[str] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)
    returns: set[str] = field(default_factory=set)
    lists_members: bool = False  # by `dir`, `getattr` or the like

    def bind(self, name: str, meaning: str) -> None:
        self.bindings.setdefault(name, set()).add(meaning)

    def meanings(self, dotted: str) -> set[str]:
        """What a dotted name may stand for here, as far as this file tells."""
        first, dot, rest = dotted.partition(".")
        if first == VARIABLE:
            return {dotted}
        scope = self
        # A class's names are not seen from the scopes within it.
        while scope.parent and (first not in scope.bindings or (scope.cls and scope is not self)):
            scope = scope.parent
        if first in scope.bindings:
            return {meaning + dot + rest for meaning in scope.bindings[first]}
        modules = {"builtins"} if hasattr(builtins, first) else scope.bindings.get("*", {VARIABLE})
        return {f"{module}.{dotted}" for module in modules}

    def nearest_class(self) -> Class | None:
        scope = self
        while scope.parent and not scope.cls:
            scope = scope.parent
        return scope.cls


def last_name(dotted: str) -> str:
    return dotted.rpartition(".")[2]
