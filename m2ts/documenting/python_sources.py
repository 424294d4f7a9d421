"""A Python program's files, each parsed only if it bears on the functions in question.

A search of the text tells which files may. It is a hundred times quicker than parsing them.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from m2ts.documenting.python_outline import (
    GRAMMAR,
    LISTS_MEMBERS,
    READS_DOCSTRING,
    Outline,
    module_name,
)
from m2ts.documenting.python_scope import last_name
from m2ts.syntax.encoding import Transcoded

SPACE_FOR_PUNCTUATION = re.sub(rb"[^\w\x80-\xff]", b" ", bytes(range(256)))
UNCALLED_NAME = re.compile(rb"[\w\x80-\xff]++(?![ \t]*+\()")
CLASS_HEADER_OR_RENAMING = re.compile(
    rb"(?ms)^\s*?class\s.{,4000}?[)\]]\s*+:|(?<!\S)\S++[\s\\]++as\b"
)

Lead = tuple[str, str]  # a name, and another that is worth following wherever the first is


class Sources:
    def __init__(self, contents: Mapping[Path, bytes]) -> None:
        self.parsed: list[Outline] = []  # so far
        self.by_import_name: dict[str, list[Path]] = defaultdict(list)
        self._unparsed = {path: _as_utf8(content) for path, content in contents.items()}
        self._outlines: dict[Path, Outline] = {}
        self._words: dict[Path, set[bytes]] = {}
        for path in contents:
            for name in _import_names(path):
                self.by_import_name[name].append(path)

    def outline(self, path: Path) -> Outline:
        if path in self._unparsed:
            self._outlines[path] = Outline(self._unparsed.pop(path), path)
            self.parsed.append(self._outlines[path])
        return self._outlines[path]

    def parse_readers_of_members(self) -> None:
        """Those files that could look members up and read their docstrings."""
        reading, listing = (
            _encoded([*READS_DOCSTRING, "Fire"]),
            _encoded([*LISTS_MEMBERS, "getattr"]),
        )
        for path in [*self._unparsed]:
            if reading & self._words_of(path) and listing & self._words_of(path):
                self.outline(path)

    def parse_subclasses(self, classes: set[str]) -> None:
        self._follow(classes, CLASS_HEADER_OR_RENAMING, _aliases_and_subclasses)

    def parse_users(self, functions: set[str]) -> set[str]:
        """Those files that could do more than call a function. Gives its aliases too."""
        return self._follow(functions, UNCALLED_NAME, _aliases)

    def _follow(
        self, names: set[str], places: re.Pattern[bytes], leads: Callable[[Outline], Iterable[Lead]]
    ) -> set[str]:
        """Parse the files that have a name in one of the places, and so on for where they lead."""
        followed: set[str] = set()
        known: set[Lead] = set()
        outlines_read = 0
        while names:
            self._parse_those_with(_encoded(names), places)
            followed |= names
            known.update(*map(leads, self.parsed[outlines_read:]))
            outlines_read = len(self.parsed)
            names = {other for name, other in known if name in followed} - followed
        return followed

    def _parse_those_with(self, names: set[bytes], places: re.Pattern[bytes]) -> None:
        for path, text in [*self._unparsed.items()]:
            if names & self._words_of(path) and names & _words(b" ".join(places.findall(text))):
                self.outline(path)

    def _words_of(self, path: Path) -> set[bytes]:
        if path not in self._words:
            self._words[path] = _words(self._unparsed[path])
        return self._words[path]


def _aliases(outline: Outline) -> Iterator[Lead]:
    for scope in outline.scopes:
        for name, meanings in scope.bindings.items():
            yield from ((last_name(meaning), name) for meaning in meanings)


def _aliases_and_subclasses(outline: Outline) -> Iterator[Lead]:
    yield from _aliases(outline)
    for definition in outline.classes:
        yield from ((last_name(base), definition.name) for base in definition.heads)


def _words(text: bytes) -> set[bytes]:
    return set(text.translate(SPACE_FOR_PUNCTUATION).split())


def _encoded(names: Iterable[str]) -> set[bytes]:
    return {name.encode() for name in names}


def _as_utf8(content: bytes) -> bytes:
    encoding = GRAMMAR.encoding(content)
    return content if encoding == "utf-8" else Transcoded(content, encoding).utf8


def _import_names(path: Path) -> Iterator[str]:
    """A module's own name, and those that it has from each folder that could be on the path."""
    yield (name := module_name(path))
    for folder in path.parents:
        if not (folder / "__init__.py").exists():
            yield name.removeprefix(".".join(folder.parts) + ".")
