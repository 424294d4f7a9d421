"""Finding an architecture by its name: in this package, or in the project's models/ folder."""

import re
import sys
from importlib import import_module
from inspect import isabstract
from pathlib import Path
from types import ModuleType

from m2ts.errors import M2TSError
from m2ts.models.architecture import Architecture
from m2ts.params import PARAMS

TABLE_2 = (
    *("code-nn", "hybrid-deepcom", "code2seq", "code-gnn-gru", "v-transformer"),
    *("neuralcodesum", "mmtrans", "sg-trans", "m2ts"),
)
OWN_MODELS = "models"
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")


def project_root() -> Path | None:
    """The project in or above the current folder."""
    folders = (Path.cwd(), *Path.cwd().parents)
    return next((folder for folder in folders if (folder / PARAMS).is_file()), None)


def find_architecture(name: str, project: Path | None) -> type[Architecture]:
    file = name.replace("-", "_") if NAME.fullmatch(name) else ""
    is_built_in = _has_module(Path(__file__).parent, file)
    is_own = project is not None and _has_module(project / OWN_MODELS, file)
    if is_built_in and is_own:
        raise M2TSError(f"{OWN_MODELS}/{file}.py has the name of a built-in model; rename it")
    if not is_built_in and not is_own:
        raise M2TSError(
            f"model.name cannot be {name!r}: it is none of {', '.join(TABLE_2)}, and the current "
            f"folder is in no project that has {OWN_MODELS}/{file or 'NAME'}.py"
        )
    if project and is_own:
        return _defined_in(import_own(file, project))
    return _defined_in(import_module(f"{__package__}.{file}"))


def import_own(name: str, project: Path) -> ModuleType:
    if str(project) not in sys.path:
        sys.path.insert(0, str(project))  # where a stage has it too
    return import_module(f"{OWN_MODELS}.{name}")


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
