"""The languages that M2TS reads, and how to tell which one a text is in."""

import re
from pathlib import PurePath

from m2ts.syntax.grammar import Grammar
from m2ts.syntax.java import Java
from m2ts.syntax.python import Python

GRAMMARS: dict[str, Grammar] = {"java": Java(), "python": Python()}
SUFFIXES = {".java": "java", ".py": "python", ".pyw": "python"}
LINE_COMMENT = {"java": "//", "python": "#"}
PYTHON_DEF = re.compile(r"^\ufeff?[ \t]*(?:async[ \t]+)?def[ \t]+\w", re.MULTILINE)


def language_of_file(name: str) -> str | None:
    return SUFFIXES.get(PurePath(name).suffix.lower())


def language_of_code(code: str) -> str:
    return "python" if "def" in code and PYTHON_DEF.search(code) else "java"
