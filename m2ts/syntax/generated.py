"""Telling the files that a tool wrote from those that people did."""

import re

GENERATED_FILE = re.compile(
    rb"(?im)^[ \t]*(?:#|//|/?\*).{0,200}"
    rb"(?:\bgenerated\b.{0,200}\bdo not (?:edit|modify)|@generated\s*$)"
)


def is_generated(source: bytes) -> bool:
    return GENERATED_FILE.search(source, 0, 2000) is not None
