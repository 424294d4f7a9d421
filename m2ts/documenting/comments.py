"""A summary as a doc comment, in which nothing that it says can act as code or markup."""

import html
import re
import textwrap

# The quotes that would end a docstring, or that a formatter would set apart from its own.
AWKWARD_QUOTE = re.compile(r'^"|"$|(?<="")"')


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, max(width, 1), break_long_words=False, break_on_hyphens=False)


def _printable(summary: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in summary).split())


def docstring(summary: str, width: int, ascii_only: bool) -> list[str]:
    plain = _printable(summary)
    doubled = plain.replace("\\", "\\\\")
    text = AWKWARD_QUOTE.sub(r'\\"', doubled)
    text = text.encode("ascii", "backslashreplace").decode() if ascii_only else text
    # Linters ask for a raw string where there are backslashes.
    is_raw = text == doubled != plain and not plain.endswith("\\")
    lines = _wrapped(f'r"""{plain}' if is_raw else f'"""{text}', width - len('"""'))
    return [f'{lines[0]}"""'] if len(lines) == 1 else [*lines, '"""']


def javadoc(summary: str, width: int, ascii_only: bool) -> list[str]:
    text = html.escape(_printable(summary), quote=False)
    # javac reads \u even in a comment, and acts on tags such as @deprecated.
    text = text.replace("\\", "&#92;").replace("@", "&#64;").replace("*/", "*&#47;")
    text = text.encode("ascii", "xmlcharrefreplace").decode() if ascii_only else text
    lines = _wrapped(text, width - len("/**  */"))
    return (
        [f"/** {text} */"] if len(lines) < 2 else ["/**", *(f" * {line}" for line in lines), " */"]
    )
