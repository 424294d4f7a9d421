"""Finding an architecture by its name: in this package, or in the project's models/ folder."""

import re
from importlib import import_module
from inspect import isabstract
from pathlib import Path
from types import ModuleType

from m2ts.errors import M2TSError
from m2ts.models.architecture import Architecture
from m2ts.models.own import OWN_MODELS, import_own

TABLE_2 = (
    *("code-nn", "hybrid-deepcom", "code2seq", "code-gnn-gru", "v-transformer"),
    *("neuralcodesum", "mmtrans", "sg-trans", "m2ts"),
)
BUILT_IN = (*TABLE_2, "lm")
MACHINERY = ("architecture", "config", "own", "registry", "stored")  # modules that are no system
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")


def find_architecture(name: str, project: Path | None) -> type[Architecture]:
    file = name.replace("-", "_") if NAME.fullmatch(name) else ""
    is_built_in = file not in MACHINERY and _has_module(Path(__file__).parent, file)
    is_own = project is not None and _has_module(project / OWN_MODELS, file)
    if is_built_in and is_own:
        raise M2TSError(f"{OWN_MODELS}/{file}.py has the name of a built-in model; rename it")
    if not is_built_in and not is_own:
        raise M2TSError(
            f"model.name cannot be {name!r}: it is none of {', '.join(BUILT_IN)}, and the current "
            f"folder is in no project that has {OWN_MODELS}/{file or 'NAME'}.py"
        )
    if project and is_own:
        return _defined_in(import_own(file, project))
    return _defined_in(import_module(f"{__package__}.{file}"))


def _has_module(folder: Path, name: str) -> bool:
    files = folder / f"{name}.py", folder / name / "__init__.py"
    return bool(name) and any(file.is_file() for file in files)


def _defined_in(module: ModuleType) -> type[Architecture]:
    """The one that no other there builds on."""
    own = {
        value
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, Architecture)
        and f"{value.__module__}.".startswith(f"{module.__name__}.")
    }
    found = own - {base for kind in own for base in kind.__mro__[1:]}
    if len(found) != 1:
        raise M2TSError(f"{module.__name__} should define one Architecture, and has {len(found)}")
    if isabstract(architecture := found.pop()):
        lacking = ", ".join(sorted(architecture.__abstractmethods__))
        raise M2TSError(f"{architecture.__name__} does not define {lacking}")
    return architecture
