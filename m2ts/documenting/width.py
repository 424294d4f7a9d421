"""How long a project lets its lines be."""

import re
from pathlib import Path

from m2ts.documenting.locations import checkout_folders

DEFAULT_WIDTH = 79  # the least of the common linters' defaults
CONFIG_FILES = (
    "ruff.toml .ruff.toml pyproject.toml setup.cfg tox.ini .flake8 .pylintrc pylintrc .editorconfig"
).split()
LIMIT = re.compile(rb"(?m)^[ \t]*(?:[\w.-]+\.)?(?:max[-_])?(line|doc)[-_]length *[=:] *\"?(\d+)")


def line_width(file: Path) -> int:
    """The least limit that is set around a file, by the settings of any linter or formatter."""
    configs = (folder / name for folder in checkout_folders(file.parent) for name in CONFIG_FILES)
    limits = [
        (kind, int(limit))
        for config in configs
        if config.is_file()
        for kind, limit in LIMIT.findall(config.read_bytes())
    ]
    defaults = [] if any(kind == b"line" for kind, _ in limits) else [DEFAULT_WIDTH]
    return min([limit for _, limit in limits if limit] + defaults, default=DEFAULT_WIDTH)
