"""Systems are compared on the same rows, in the same form, and no more surely than they allow."""

import json
import shutil

import pytest
from runs import held_out, new_study, repro
from support import error_line, m2ts, pairs, path_without_java, write_jsonl


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    """One corpus has its own split, with copies of training rows; one has two test projects."""
    folder, rows = tmp_path_factory.mktemp("studies"), list(pairs())
    splits = ["train"] * 130 + ["valid"] * 20 + ["test"] * 50
    own = [row | {"split": split} for row, split in zip(rows, splits, strict=True)]
    own.insert(160, rows[0] | {"id": "copy", "split": "test"})
    corpora = {"own": own, "grouped": [row | {"project": n // 10} for n, row in enumerate(rows)]}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", path_without_java(folder / "bin"))
        for name, corpus in corpora.items():
            repro(new_study(folder / name, write_jsonl(folder / f"{name}.jsonl", corpus)))
    return folder


@pytest.fixture
def enter(studies, tmp_path, monkeypatch):
    def enter(name):
        monkeypatch.chdir(study := shutil.copytree(studies / name, tmp_path / name))
        return study

    return enter


def compare(capsys, *arguments):
    assert m2ts("compare", *arguments, "--no-meteor", "--json") == 0
    return json.loads(capsys.readouterr().out)


def test_a_rival_is_tokenized_as_the_references_are(enter, capsys):
    study = enter("own")
    rows = (line.split("\t") for line in (study / "build/predictions.tsv").read_text().splitlines())
    prose = (f"{key}\t{text.capitalize().replace(' .', '.')}\n" for key, text in rows)
    (study / "rival.tsv").write_text("".join(prose))
    found = compare(capsys, "workspace", "rival.tsv")["bleu"]
    assert (found["difference"], found["p"]) == (0, 1)


@pytest.mark.parametrize("line", ["{id}\t{summary}\n", "{summary}\n"])
@pytest.mark.parametrize("options", [[], ["--references", "rival.txt"]])
def test_a_rival_may_cover_the_whole_test_split(enter, studies, capsys, line, options):
    study = enter("own")
    rows = map(json.loads, (studies / "own.jsonl").read_text().splitlines())
    lines = [line.format(**row) for row in rows if row["split"] == "test"]
    (study / "rival.txt").write_text("".join(lines))
    found = compare(capsys, "workspace", "rival.txt", *options)
    assert found["bleu"]["b"] == 100
    assert found["rows"] == len(held_out(study)) < len(lines)


@pytest.mark.parametrize(
    ("extra", "first", "cause"), [("row0\ta b\n", 0, "(row0)"), ("", 1, "lacks 1")]
)
def test_a_rival_with_other_rows_is_refused(enter, capsys, extra, first, cause):
    study = enter("own")
    lines = (study / "build/predictions.tsv").read_text().splitlines(keepends=True)
    (study / "rival.tsv").write_text("".join(lines[first:]) + extra)
    assert m2ts("compare", "workspace", "rival.tsv") == 1
    assert cause in error_line(capsys)


def test_projects_are_resampled_whole_and_said_to_be_few(enter, capsys):
    study = enter("grouped")
    rows = held_out(study)
    projects = rows["id"].str.removeprefix("row").astype(int) // 10
    assert projects.nunique() == 2
    (study / "nothing.txt").write_text("x y\n" * len(rows))
    half = rows["summary"].where(projects == projects.min(), "x y")
    (study / "half.txt").write_text("\n".join(half))
    found = compare(capsys, "nothing.txt", "half.txt")["rouge_l"]
    assert (found["interval"], found["p"]) == (
        pytest.approx([0, 100]),
        pytest.approx(0.5, abs=0.05),
    )
    assert m2ts("compare", "retrieval", "workspace", "--no-meteor") == 0
    assert "2 test projects, too few" in capsys.readouterr().out


def test_the_table_names_its_corpus_its_signatures_and_the_floor_of_p(enter, capsys):
    study = enter("own")
    (study / "perfect.txt").write_text("\n".join(held_out(study)["summary"]))
    assert m2ts("compare", "workspace", "perfect.txt", "--no-meteor") == 0
    printed = capsys.readouterr().out
    assert all(part in printed for part in ["< 0.001", "Corpus: own.jsonl (", "|nltk:3."])


def test_a_constant_sentence_is_the_third_floor(enter, capsys):
    floors = json.loads((enter("own") / "metrics/scores.json").read_text())["floors"]
    found = compare(capsys, "constant", "workspace")["bleu"]["a"]
    assert found == pytest.approx(floors["constant"]["bleu"], abs=1e-4)
