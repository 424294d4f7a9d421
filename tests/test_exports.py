import csv
import io

from m2ts.experiments.tables import Table
from m2ts.report.exports import as_csv, as_latex, as_markdown

TABLE = Table("t", "50% <b>", ["name", "gap"], [["=A1|<i>\n\\input{x}_", "-1.5"], ["@x", "2 ± 1"]])


def test_markdown_keeps_text_as_text():
    assert as_markdown(TABLE).splitlines()[2:] == [
        "| name | gap |",
        "| --- | ---: |",
        r"| =A1\|\<i\> \\input\{x\}\_ | -1.5 |",
        r"| \@x | 2 ± 1 |",
    ]


def test_csv_holds_no_formula_and_keeps_numbers():
    rows = list(csv.reader(io.StringIO(as_csv(TABLE))))
    assert rows[1:] == [["'=A1|<i>\n\\input{x}_", "-1.5"], ["'@x", "2 ± 1"]]


def test_latex_holds_no_command():
    latex = as_latex(TABLE)
    assert r"\caption{50\% \textless{}b\textgreater{}}" in latex
    assert r"\textbackslash{}input\{x\}\_ & -1.5 \\" in latex
    assert r"2 $\pm$ 1" in latex
