"""Importing a project's own models/ package, and never code from a trained model's folder."""

import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from pkgutil import iter_modules
from types import ModuleType

from m2ts.errors import M2TSError
from m2ts.folder import CONFIG, WEIGHTS
from m2ts.params import PARAMS

OWN_MODELS = "models"


def project_outside(model: Path) -> Path | None:
    """The project in or above the current folder. A model folder may be posing as one."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        places = folder, (folder / OWN_MODELS).resolve()
        is_posing = any(place.is_relative_to(model.resolve()) for place in places)
        if (folder / PARAMS).is_file() and not is_posing:
            return folder
    return None


def own_modules(project: Path) -> list[str]:
    return [module.name for module in iter_modules([project / OWN_MODELS])]


def import_own(name: str, project: Path) -> ModuleType:
    folder = project / OWN_MODELS / name
    if any(folder.glob("__init__.*")) and all((folder / f).exists() for f in (CONFIG, WEIGHTS)):
        raise M2TSError(f"{OWN_MODELS}/{name} is a trained model, whose code is never run; move it")
    try:
        _import_package(project)
        return import_module(f"{OWN_MODELS}.{name}")
    except SyntaxError as error:
        raise M2TSError(f"{error.filename}, line {error.lineno}: {error.msg}") from error


def _import_package(project: Path) -> None:
    """By its place and not its name, as the current folder may be on the path and have another."""
    folder = project.resolve() / OWN_MODELS
    if imported := sys.modules.get(OWN_MODELS):
        if folder.resolve() not in (Path(p).resolve() for p in getattr(imported, "__path__", ())):
            raise M2TSError(f"{folder} cannot be imported, as another `{OWN_MODELS}` already is")
        return
    if not (folder / "__init__.py").is_file():
        raise M2TSError(f"{folder} needs an __init__.py, which may be empty")
    sys.path.append(str(folder.parent))  # for the project's other modules, which a stage sees
    spec = spec_from_file_location(OWN_MODELS, folder / "__init__.py")
    assert spec and spec.loader
    sys.modules[OWN_MODELS] = package = module_from_spec(spec)
    spec.loader.exec_module(package)
