"""Bringing a project to the installed release.

Every step can be repeated and the pin is committed last, so a rerun finishes an interrupted one.
"""

import re
import tomllib
from collections.abc import Collection, Sequence
from contextlib import chdir
from pathlib import Path
from typing import Any

from m2ts.console import say
from m2ts.editing import write_whole
from m2ts.errors import M2TSError
from m2ts.migrations import LAST_UNPINNED, upgraded_params
from m2ts.params import PARAMS, flattened, read_yaml
from m2ts.pipeline.pin import PIN, Pin
from m2ts.presets import preset
from m2ts.project.code_files import KEPT, OLD_COPY, replace_code
from m2ts.project.commits import commit, git_files, is_committed
from m2ts.project.params_file import rewritten
from m2ts.project.suite_files import upgrade_suite
from m2ts.project.template import TEMPLATE, installed_pin
from m2ts.version import __version__

UNPINNED_STAMPS = Path(__file__).with_name("unpinned.txt")


def upgrade_project(suites: Sequence[Path]) -> None:
    """That in or above the current folder, with the suites in it and any others that are named."""
    suites = [path.resolve(strict=True) for path in suites]
    with chdir(_project()):
        pin = Pin.of(Path()) or Pin(release=LAST_UNPINNED)
        if _numbers(pin.release) > _numbers(__version__):
            raise M2TSError(f"this project is of M2TS {pin.release}; install that, or a later one")
        read_yaml(PARAMS)  # for its errors, and git's, before anything is written
        suites += _own_yaml_files()
        stock = {*pin.files.values(), *re.sub("#.*", "", UNPINNED_STAMPS.read_text()).split()}

        is_shadowed = (OLD_COPY / "__init__.py").exists()
        is_behind = is_shadowed or pin != installed_pin() or not is_committed(PIN)
        if is_behind:
            write_whole(PIN, pin.as_bytes())  # it marks the project once the old copy has gone
        params = _upgrade_params(stock)
        renamed = [path for path in suites if upgrade_suite(path, params)]
        for path in renamed:
            say(f"renamed the params in {path}")
        if not is_behind:
            say(f"this project is at M2TS {__version__}")
            return
        paths = [*replace_code(stock), PARAMS, PIN, *set(renamed).intersection(git_files())]
        write_whole(PIN, installed_pin().as_bytes())
        # Not just staged: `dvc exp run` unstages, and then --temp would lack the new files.
        commit(paths, f"Upgrade to M2TS {__version__}")
        say(f"upgraded to M2TS {__version__}; `git show` has the changes")


def _project() -> Path:
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / PIN).exists():
            return folder
        if all((folder / name).exists() for name in (OLD_COPY / "cli.py", PARAMS, "dvc.yaml")):
            if _is_checkout(folder):
                raise M2TSError(f"{folder} is a checkout of M2TS itself, which `git pull` upgrades")
            return folder
    raise M2TSError("the current folder is in no project that `m2ts init` made")


def _is_checkout(folder: Path) -> bool:
    file = folder / "pyproject.toml"
    return (
        file.is_file() and tomllib.loads(file.read_text()).get("project", {}).get("name") == "m2ts"
    )


def _numbers(release: str) -> list[int]:
    return list(map(int, release.split(".")))


def _own_yaml_files() -> list[Path]:
    patterns = "*.yaml", "*.yml", f":!{OLD_COPY}", f":!{KEPT}"
    files = git_files("--cached", "--others", "--exclude-standard", *patterns)
    return [file for file in files if file.is_file()]


def _upgrade_params(stock: Collection[str]) -> dict[str, Any]:
    own, template = flattened(read_yaml(PARAMS)), TEMPLATE / PARAMS
    defaults = flattened(read_yaml(template))
    presets = {name: flattened(preset(name)) for name in ("quick", "paper")}
    params = defaults | upgraded_params(own, presets)
    changes = {key: value for key, value in params.items() if key not in own or own[key] != value}
    if params != own:
        text = rewritten(PARAMS.read_text("utf-8"), template.read_text("utf-8"), changes, stock)
        write_whole(PARAMS, text.encode())
    for key in filter(own.__contains__, changes):
        say(f"{key} follows its preset from {own[key]} to {params[key]}")
    return params
