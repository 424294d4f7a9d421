"""A score is of the rows it claims, or it is refused."""

import gzip
import json
from importlib.metadata import version

import pytest
from support import SHARED, error_line, m2ts, needs_shared, write_files

A, B, C = "opens the gate , then waits .", 'says "café" to a guest .', "counts each lamp in it ."
QUOTED_B = '"' + B.replace('"', '""') + '"'
KEYED = f"1\t{A}\n2\t{B}\n3\t{C}\n"
PLAIN = f"{A}\n{B}\n{C}\n"


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def score(folder, predictions, references, *options):
    write_files(folder, dict([predictions, references]))
    return m2ts("score", folder / predictions[0], folder / references[0], "--json", *options)


def scored(capsys, *arguments):
    assert score(*arguments, "--no-meteor") == 0
    found = json.loads(capsys.readouterr().out)
    return found["bleu"], found["rows"]


SAVED = {
    "token lists": ("f.jsonl", jsonl(*({"id": n, "text": t.split()} for n, t in enumerate([A, B, C], 1)))),
    "array": ("f.json", json.dumps([{"ID": n, "Text": t} for n, t in enumerate([A, B, C], 1)], indent=1)),
    "third column": ("f.tsv", KEYED.replace("\n", "\t0.5\n")),
    "id last": ("f.tsv", f"{A}\t1\n{B}\t2\n{C}\t3\n"),
    "csv": ("f.csv", f'id,text\n1,"{A}"\n2,{QUOTED_B}\n3,{C}\n'),
    "csv as txt": ("f.txt", f'id,text\n1,"{A}"\n2,{QUOTED_B}\n3,{C}\n'),
    "csv with no header": ("f.csv", f'1,"{A}"\n2,{QUOTED_B}\n3,{C}\n'),
    "spreadsheet": ("F.CSV", f"\ufeffMy run;;\r\n;;\r\nText; ID ;\r\n{A};1.0;\r\n{QUOTED_B};2E+00;\r\n{C};3;\r\n;;\r\n"),
    "spaced csv": ("f.csv", f'id, text\n1, "{A}"\n2, {QUOTED_B}\n3, {C}\n'),
    "one column": ("f.csv", f'text\n"{A}"\n{QUOTED_B}\n{C}\n'),
    "unknown headings": ("f.tsv", f"qid\tmy_model\n{KEYED}"),
    "quoted tsv": ("f.tsv", KEYED.replace(B, QUOTED_B)),
    "gzip": ("f.tsv.gz", gzip.compress(KEYED.encode())),
    "stray CR": ("f.txt", PLAIN.replace("the gate", "the\rgate")),
    "stray CR in a cell": ("f.tsv", KEYED.replace("each lamp", "each\rlamp")),
    "doubled CR": ("f.txt", PLAIN.replace("\n", "\r\r\n")),
    "CR alone": ("f.txt", PLAIN.replace("\n", "\r")),
    "blank last lines": ("f.txt", PLAIN + "\n \n"),
    "split accents": ("f.txt", PLAIN.replace("é", "e\u0301")),
}  # fmt: skip


@pytest.mark.parametrize("other", [("o.tsv", KEYED), ("o.txt", PLAIN)], ids=["keyed", "plain"])
@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_is_read_on_either_side(tmp_path, capsys, saved, other):
    assert scored(capsys, tmp_path, saved, other) == (100, 3)
    assert scored(capsys, tmp_path, other, saved) == (100, 3)


@pytest.mark.parametrize(
    "rows",
    [
        [("x", A), ("id", B), ("y", C)],
        [("id", A), ("x", B), ("y", C)],
        [("1", A), ("2", "summary"), ("3", C)],
        [("1", "text"), ("2", B), ("3", C)],
        [("1", '" one " of them'), ("2", '" two'), ("3", C)],
    ],
)
def test_a_row_that_resembles_a_header_or_a_quoted_cell_is_a_row(tmp_path, capsys, rows):
    predictions = jsonl(*({"id": key, "prediction": text} for key, text in rows))
    references = "".join(f"{key}\t{text}\n" for key, text in rows)
    assert scored(capsys, tmp_path, ("p.jsonl", predictions), ("r.tsv", references)) == (100, 3)


@pytest.mark.parametrize(
    ("predictions", "references"),
    [
        (("p.txt", PLAIN), ("r.txt", f"{A}\n\n{C}\n")),
        (("p.tsv", KEYED), ("r.txt", f"1\t{A}\n2\n3\t{C}\n4\n5\n")),
        (("p.tsv", KEYED), ("r.tsv", f"1\t{A}\n2\t\n3\t{C}\n")),
        (("p.tsv", f"3\t{C}\n1\t{A}\n"), ("r.tsv", f"1\t{A}\n2\t\n3\t{C}\n")),
    ],
)
def test_a_row_with_no_reference_is_left_out(tmp_path, capsys, predictions, references):
    assert scored(capsys, tmp_path, predictions, references) == (100, 2)


def test_undocumented_functions_are_not_empty_references(tmp_path, capsys):
    write_files(tmp_path, {"a.py": 'def f():\n    """Open the old gate."""\ndef g():\n    pass\n'})
    assert m2ts("extract", tmp_path / "a.py") == 0
    references = ("r.jsonl", capsys.readouterr().out)
    assert scored(capsys, tmp_path, ("p.txt", "Open the old gate.\nPass.\n"), references) == (
        100,
        1,
    )


REFUSED = {
    "shuffled": ("f.tsv", f"3\t{C}\n1\t{A}\n2\t{B}\n", "ids out of order (1 after 3)"),
    "shuffled under any heading": ("f.csv", f"n,gold,pred\n3,{C},{C}\n1,a b,a b\n2,c d,c d\n", "out of order"),
    "two summaries": ("f.tsv", KEYED.replace("\n", f"\t{A}\n"), "line 1 has more cells"),
    "tab in a summary": ("f.tsv", KEYED.replace("guest .", "guest\t."), "line 2 has more cells"),
    "comma in a summary": ("f.csv", f"id,text\n1,{A}\n2,b c\n3,{C}\n", "line 2 is badly quoted"),
    "comma in the one column": ("f.csv", f"text\n{A}\nb c\n{C}\n", "line 2 is badly quoted"),
    "candidates": ("f.jsonl", jsonl(*[{"text": [A, B]}] * 3), "line 1: text holds several values"),
    "printed lists": ("f.txt", f"{A.split()}\n" * 3, "lists or objects"),
    "JSON as txt": ("f.txt", jsonl(*[{"text": "a b"}] * 3), "lists or objects"),
    "ids alone": ("f.tsv", "a.py:1\na.py:2\na.py:3\n", "ids or numbers"),
    "missing key": ("f.jsonl", jsonl({"pred": A, "gold": A}, {"other": B}), "line 2 has no"),
    "missing id": ("f.jsonl", jsonl({"id": 1, "text": A}, {"text": B}), "line 2 has no id"),
    "no such column": ("f.csv", "id,left,right\n1,a b,c d\n", "column among id, left, right"),
    "column twice": ("f.csv", "id,text,text\n1,a b,c d\n", "more than one column named text"),
    "rows above the header": ("f.tsv", f"1\t{A}\nid\ttext\n2\t{B}\n", "line 2 looks like the header"),
    "long summary": ("f.txt", "a " * 60_000, "line 1 has a summary of over 100,000"),
    "long line": ("f.tsv", "1\ta b\n2\t" + "a" * 6_000_000, "line 2 has over 5,000,000"),
    "swelling": ("f.csv.gz", gzip.compress(b'id,text\n1,"' + b"a\n" * 1_100_000), "1,100,000 rows"),
    "swelling array": ("f.json", "[" + "{}," * 100 + "unread", "has no rows"),
    "deep": ("f.jsonl", '{"text": ' + "[" * 50_000 + "\n", "line 1 is nested too deeply"),
    "UTF-16": ("f.txt", PLAIN.encode("utf-16"), "not UTF-8"),
}  # fmt: skip


@pytest.mark.parametrize(("name", "content", "cause"), REFUSED.values(), ids=REFUSED)
def test_an_ambiguous_file_is_refused_on_either_side(tmp_path, capsys, name, content, cause):
    for files in ([(name, content), ("o.txt", PLAIN)], [("o.txt", PLAIN), (name, content)]):
        assert score(tmp_path, *files, "--no-meteor") == 1
        assert cause in error_line(capsys)


def test_blank_last_references_do_not_hide_an_extra_prediction(tmp_path, capsys):
    assert score(tmp_path, ("p.txt", f"my run\n{PLAIN}"), ("r.txt", f"{PLAIN}\n")) == 1
    assert "has 3 and then only empty references" in error_line(capsys)


def test_a_blank_last_line_is_a_prediction_where_one_is_due(tmp_path, capsys):
    files = ("p.txt", f"{A}\n\n"), ("r.txt", f"{A}\n{B}\n")
    assert scored(capsys, tmp_path, *files) == (50, 2)


@needs_shared
def test_the_shared_cases(capsys):
    cases = SHARED / "cases"
    for line in (cases / "expected.tsv").read_text().splitlines():
        files, check, expected = line.split("\t")
        if check != "bleu":
            continue
        if m2ts("score", *(cases / name for name in files.split()), "--json", "--no-meteor"):
            assert expected.endswith("or refused")
        else:
            bleu = json.loads(capsys.readouterr().out)["bleu"]
            assert bleu == pytest.approx(float(expected.split()[0]), abs=0.05)


def test_signatures_name_the_libraries_versions(tmp_path, capsys):
    assert score(tmp_path, ("p.txt", PLAIN), ("r.txt", PLAIN), "--no-meteor") == 0
    signature = json.loads(capsys.readouterr().out)["signatures"]["bleu_nltk"]
    assert signature.endswith(f"|nltk:{version('nltk')}|m2ts:{version('m2ts')}")


def test_rows_past_the_limit_are_not_read(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("m2ts.scoring.sheets.MAX_ROWS", 50)
    rows = jsonl({"text": A}) * 51 + "unread\n"
    assert score(tmp_path, ("p.jsonl", rows), ("r.txt", PLAIN)) == 1
    assert "or 50 rows" in error_line(capsys)
