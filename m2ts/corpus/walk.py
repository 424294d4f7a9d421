"""Listing a folder that may be a checkout, a corpus, or both."""

from collections import defaultdict
from enum import Flag, IntEnum, auto
from heapq import heappop, heappush
from pathlib import Path
from typing import NamedTuple

from m2ts.corpus.gitignore import IgnoreRules
from m2ts.corpus.rows import SPLIT_NAMES
from m2ts.syntax.languages import language_of_file


class Kind(Flag):
    NEITHER = 0
    SOURCE = auto()
    DATA = auto()


class Route(IntEnum):
    """A folder with several names is read under one, by this order."""

    LINK_NAMING_SPLIT = auto()
    DIRECT = auto()
    LINK = auto()


class Visit(NamedTuple):
    route: Route
    folder: Path
    wanted: Kind
    rules: IgnoreRules


def walk(root: Path) -> list[Path]:
    """All but folders, relative to `root` and in name order, following links to folders.

    Hidden names, virtual environments and the source that git ignores are left out.
    """
    root, found = root.resolve(), []
    taken: dict[Path, Kind] = defaultdict(lambda: Kind.NEITHER)  # by real path
    pending = [Visit(Route.DIRECT, root, Kind.SOURCE | Kind.DATA, IgnoreRules.around(root))]
    while pending:
        visit = heappop(pending)
        real = visit.folder.resolve()
        if not (wanted := visit.wanted & ~taken[real]):
            continue
        taken[real] |= wanted
        visit = visit._replace(wanted=wanted, rules=visit.rules.within(visit.folder))
        for path in visit.folder.iterdir():
            if path.name.startswith("."):
                continue
            if path.is_dir():
                heappush(pending, _enter(path, visit, root))
            elif _is_wanted(path, visit):
                found.append(path.relative_to(root))
    return sorted(found)


def _is_wanted(file: Path, visit: Visit) -> bool:
    if not language_of_file(file.name):
        # A corpus is often ignored by git, and is read all the same.
        return Kind.DATA in visit.wanted
    return Kind.SOURCE in visit.wanted and not visit.rules.hide(file, is_dir=False)


def _enter(folder: Path, outer: Visit, root: Path) -> Visit:
    route, wanted = outer.route, outer.wanted
    if outer.rules.hide(folder, is_dir=True):
        wanted &= Kind.DATA if names_split(folder.name) else Kind.NEITHER
    if folder.is_symlink():
        target = folder.resolve()
        is_label = names_split(folder.name) and not names_split(target.name)
        route = Route.LINK_NAMING_SPLIT if is_label else Route.LINK
        if root.is_relative_to(target):
            wanted = Kind.NEITHER
        elif target.is_relative_to(root):
            wanted &= Kind.DATA  # source there is read, or left out, under its own name
    if wanted and (folder / "pyvenv.cfg").exists():
        wanted = Kind.NEITHER
    return Visit(route, folder, wanted, outer.rules)


def names_split(name: str) -> bool:
    return name.lower() in SPLIT_NAMES
