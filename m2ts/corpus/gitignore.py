"""Which paths a checkout's `.gitignore` files hide."""

import os
import re
from codecs import BOM_UTF8
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from dulwich.ignore import Pattern
from dulwich.wildmatch import MalformedPattern

# A pattern that can match, less its unescaped trailing spaces.
LINE = re.compile(rb"(?!#)((?: *(?:\\.|[^\\ ]))+)(?<![/\\]/) *", re.DOTALL)
# Where dulwich differs: git reads a part that is all stars as `**`, and `\/` as `/`.
STARS = re.compile(rb"(^!?|/)\*{3,}(?=/|\Z)")
ESCAPED_SLASH = re.compile(rb"(?<=\w)\\/")


@dataclass(frozen=True)
class IgnoreRules:
    patterns: tuple[tuple[Path, Pattern], ...] = ()  # each with its file's folder

    @classmethod
    def around(cls, folder: Path) -> Self:
        """The rules of the checkout above a folder, unless they hide the folder itself."""
        line = [folder, *folder.parents]
        depth = next((n for n, outer in enumerate(line) if (outer / ".git").exists()), 0)
        rules = cls()
        for inner in reversed(line[:depth]):
            rules = rules.within(inner.parent)
            if rules.hide(inner, is_dir=True):
                return cls()
        return rules

    def within(self, folder: Path) -> Self:
        """These rules and the folder's own. As in git, a malformed line matches nothing."""
        file, own = folder / ".gitignore", []
        content = file.read_bytes().removeprefix(BOM_UTF8) if file.is_file() else b""
        for line in content.split(b"\n"):
            if match := LINE.fullmatch(line.removesuffix(b"\r").partition(b"\0")[0]):
                text = STARS.sub(rb"\1**", ESCAPED_SLASH.sub(b"/", match[1]))
                with suppress(MalformedPattern):
                    own.append((folder, Pattern(text)))
        return type(self)((*self.patterns, *own))

    def hide(self, path: Path, *, is_dir: bool) -> bool:
        for folder, pattern in reversed(self.patterns):
            if pattern.matches(os.fsencode(path.relative_to(folder).as_posix()), is_dir):
                return pattern.is_exclude
        return False
