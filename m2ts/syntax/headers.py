"""A function's header, from its code."""

import re

from m2ts.syntax.languages import GRAMMARS
from m2ts.syntax.spacing import as_typed

LONGEST = 300  # characters
ANNOTATIONS = re.compile(r"(?:@[\w.]+(?:\([^()]*\))?\s+)*")


def header_of(code: str, language: str) -> str:
    """Without its decorators or annotations and, if it is long, without its parameters."""
    parse = GRAMMARS[language].parse(code.encode(), wrapped=True)
    functions, _ = GRAMMARS[language].capture(parse)
    if not functions:  # only javalang could parse it
        return ""
    function = functions[0]
    body, name = map(function.child_by_field_name, ("body", "name"))
    text = parse.source[function.start_byte : body.start_byte if body else function.end_byte]
    header = ANNOTATIONS.sub("", as_typed(text.decode(errors="replace")), count=1).rstrip("; \t\n")
    if len(header) <= LONGEST or name is None:
        return header
    short = parse.text(name)[:LONGEST]
    return f"def {short}(*args):" if language == "python" else f"{short}(...)"
