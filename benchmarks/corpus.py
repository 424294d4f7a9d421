"""Real functions to time things on, and as many variations of them as are wanted."""

import json
import random
import re
from itertools import chain, cycle, islice
from pathlib import Path

from m2ts.corpus.extract import extract
from m2ts.corpus.rows import Row
from m2ts.corpus.sources import open_source
from m2ts.errors import M2TSError
from m2ts.syntax.keywords import KEYWORDS

NAME = re.compile(r"\b([A-Za-z]\w{2,})\b")
RESERVED = KEYWORDS | {"abstract", "enum", "extends", "final", "implements", "interface", "native"}
RESERVED |= {"strictfp", "synchronized", "transient", "volatile"}
NEW_NAME_ONE_IN = 16
ROWS_PER_PROJECT = 75  # as in JAL


def usable_rows(data: str) -> list[Row]:
    with open_source(data, {}) as source:
        return [
            row for row in chain.from_iterable(extract(source.entries)) if row.code and row.summary
        ]


def write_variations(rows: list[Row], count: int, folder: Path) -> None:
    """A corpus in Funcom's layout. Each pass over `rows` swaps every name, and coins a few."""
    if any(row.language != "java" for row in rows):
        raise M2TSError("this benchmark needs a Java corpus; name one with --data")
    templates = [NAME.split(row.code or "") for row in rows]
    names = sorted({name for parts in templates for name in parts[1::2]} - RESERVED)
    chance = random.Random(0)
    functions: list[str] = []
    while len(functions) < count:
        swap: dict[str, str] = {}
        for is_type in (True, False):
            alike = [name for name in names if name[0].isupper() == is_type]
            swap |= dict(zip(alike, chance.sample(alike, len(alike)), strict=True))
        for name in chance.sample(names, len(names) // NEW_NAME_ONE_IN):
            swap[name] += chance.choice(names).capitalize()
        for parts in templates[: count - len(functions)]:
            functions.append("".join(map(swap.get, parts, parts)))
    columns = {
        "functions": functions,
        "comments": (f"/** {row.summary} */" for row in islice(cycle(rows), count)),
        "fid_pid": (key // ROWS_PER_PROJECT for key in range(count)),
    }
    folder.mkdir(parents=True)
    for name, values in columns.items():
        (folder / f"{name}.json").write_text(json.dumps(dict(enumerate(values))))
