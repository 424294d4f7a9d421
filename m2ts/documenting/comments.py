"""A summary as a doc comment, in which nothing that it says can act as code or markup."""

import html
import textwrap

LINE_WIDTH = 79


def _wrapped(text: str, indent: int) -> list[str]:
    width = max(LINE_WIDTH - indent, 40)
    return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)


def _printable(summary: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in summary).split())


def docstring(summary: str, indent: int, ascii_only: bool) -> list[str]:
    text = _printable(summary).replace("\\", "\\\\").replace('"', '\\"')
    text = text.encode("ascii", "backslashreplace").decode() if ascii_only else text
    lines = _wrapped(f'"""{text}', indent + 3)
    return [f'{lines[0]}"""'] if len(lines) == 1 else [*lines, '"""']


def javadoc(summary: str, indent: int, ascii_only: bool) -> list[str]:
    text = html.escape(_printable(summary), quote=False)
    # javac reads \u even in a comment, and acts on tags such as @deprecated.
    text = text.replace("\\", "&#92;").replace("@", "&#64;").replace("*/", "*&#47;")
    text = text.encode("ascii", "xmlcharrefreplace").decode() if ascii_only else text
    lines = _wrapped(text, indent + 7)
    return (
        [f"/** {text} */"] if len(lines) < 2 else ["/**", *(f" * {line}" for line in lines), " */"]
    )
