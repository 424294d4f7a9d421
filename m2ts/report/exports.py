"""A table as Markdown, CSV and LaTeX, in each of which its text stays text."""

import csv
import io
import re
from collections.abc import Callable

from m2ts.scoring.table import Table

LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # after a line break, these would be its options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "±": r"$\pm$",
}
MARKDOWN = re.compile(r"[\\`*_{}\[\]<>|~&$#@]|:(?=\S)")
FORMULA = re.compile(r"\s*[=+@-]")
NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def _one_line(text: str) -> str:
    return " ".join(text.split())


def as_markdown(table: Table) -> str:
    def escaped(text: str) -> str:
        return MARKDOWN.sub(r"\\\g<0>", _one_line(text))

    def line(cells: list[str]) -> str:
        return f"| {' | '.join(cells)} |\n"

    texts = table.text_columns
    rows = [[*map(escaped, row[:texts]), *row[texts:]] for row in table.rows]
    rules = ["---"] * texts + ["---:"] * (len(table.header) - texts)
    header = [escaped(cell) for cell in table.header]
    grid = "".join(map(line, [header, rules, *rows]))
    notes = "".join(f"- {escaped(note)}\n" for note in table.footer)
    return "\n".join(filter(None, [f"{escaped(table.title)}\n", grid, notes]))


def as_csv(table: Table) -> str:
    def inert(cell: str) -> str:
        return f"'{cell}" if FORMULA.match(cell) and not NUMBER.fullmatch(cell) else cell

    # The notes are columns, so that the file stays one table and each row keeps them.
    rows = [[*table.header, *table.notes], *([*row, *table.notes.values()] for row in table.rows)]
    out = io.StringIO()
    csv.writer(out).writerows(map(inert, row) for row in rows)
    return out.getvalue()


def as_latex(table: Table) -> str:
    def escaped(text: str) -> str:
        return _one_line(text).translate(str.maketrans(LATEX))

    header, *rows = (" & ".join(map(escaped, row)) + r" \\" for row in [table.header, *table.rows])
    columns = "l" * table.text_columns + "r" * (len(table.header) - table.text_columns)
    lines = [
        r"\begin{table}",
        rf"\caption{{{escaped(table.title)}}}",
        rf"\begin{{tabular}}{{{columns}}}",
        *(r"\hline", header, r"\hline", *rows, r"\hline"),
        r"\end{tabular}",
        *(rf"\par{{\footnotesize {escaped(note)}}}" for note in table.footer),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


EXPORTS: dict[str, Callable[[Table], str]] = {"md": as_markdown, "csv": as_csv, "tex": as_latex}
