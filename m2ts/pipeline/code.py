"""The code that a stage runs, found by following its imports."""

import ast
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from importlib import metadata
from importlib.util import resolve_name
from pathlib import Path
from typing import NamedTuple

from m2ts.errors import M2TSError

LIBRARY = Path(__file__).parent.parent
# These read params and print messages. Upgrading one changes no result.
PLUMBING = frozenset(
    {"m2ts.console", "m2ts.pipeline", "m2ts.version", "pydantic", "rich", "ruamel", "typer"}
)


class Code(NamedTuple):
    modules: dict[str, str]  # a fingerprint of each of the library's and the project's
    libraries: dict[str, str]  # the version of each other package that those import


class _Module(NamedTuple):
    fingerprint: str
    imports: list[str]


def code_of(roots: Iterable[str]) -> Code:
    modules: dict[str, str] = {}
    packages: set[str] = set()
    pending = list(roots)
    while pending:
        name = pending.pop()
        lineage = [name.rsplit(".", depth)[0] for depth in range(name.count(".") + 1)]
        if name in modules or PLUMBING.intersection(lineage):
            continue
        pending += lineage[1:2]  # importing a module runs its package too
        if file := _own_file(name):
            module = _read(name, file, file.read_bytes())
            modules[name] = module.fingerprint
            pending += module.imports
        elif name.isidentifier() and name not in sys.stdlib_module_names:
            packages.add(name)
    libraries = {name: version_of(name) for package in packages for name in _owners(package)}
    return Code(dict(sorted(modules.items())), dict(sorted(libraries.items())))


def fingerprint_of(name: str) -> str | None:
    file = _own_file(name)
    return _read(name, file, file.read_bytes()).fingerprint if file else None


def version_of(library: str) -> str:
    return metadata.version(library).partition("+")[0]  # a CPU build is the same release


def _own_file(name: str) -> Path | None:
    """The source of a module of the library, or of the project."""
    root = LIBRARY.parent if name.partition(".")[0] == LIBRARY.name else _project()
    path = root.joinpath(*name.split("."))
    return next((f for f in (path / "__init__.py", path.with_suffix(".py")) if f.is_file()), None)


def _project() -> Path:
    """The current folder, unless a project's models were imported from below its root."""
    own = getattr(sys.modules.get("models"), "__file__", None)
    return Path(own).parent.parent if own else Path()


@cache
def _read(name: str, file: Path, source: bytes) -> _Module:
    """A module as it runs: without its comments, docstrings, layout and type-only imports."""
    package = name if file.name == "__init__.py" else name.rpartition(".")[0]
    try:
        tree = ast.parse(source, file)
    except SyntaxError as error:
        raise M2TSError(f"{file}, line {error.lineno}: {error.msg}") from error
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [statement for statement in body if not _is_inert(statement)]
    imports = [name for node in ast.walk(tree) for name in _imported_by(node, package)]
    return _Module(sha256(ast.unparse(tree).encode()).hexdigest()[:16], imports)


def _is_inert(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant(str())):
            return True
        case ast.If(ast.Name("TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING"), orelse=[]):
            return True
    return False


def _imported_by(node: ast.AST, package: str) -> Iterator[str]:
    match node:
        case ast.Import(names):
            yield from (alias.name for alias in names)
        case ast.ImportFrom(module, names, level):
            origin = resolve_name("." * level + (module or ""), package)
            yield from (f"{origin}.{alias.name}" for alias in names)  # each may be a module


@cache
def _owners(package: str) -> list[str]:
    try:
        return [metadata.distribution(package).name]
    except metadata.PackageNotFoundError:  # as sklearn is of scikit-learn
        return metadata.packages_distributions().get(package, [])
