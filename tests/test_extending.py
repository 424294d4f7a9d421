"""A user's own architecture and input, as docs/extending.md shows them."""

import shutil
import sys

import pytest
from support import (
    STAGES,
    error_line,
    examples_in,
    m2ts,
    new_project,
    run_stage,
    run_stages,
    set_params,
    write_files,
)

from m2ts.store import read_json

EXAMPLES = examples_in("extending.md") | {"models/__init__.py": ""}
READS_LEAVES = {
    "from m2ts.inputs.tokens import Subtokens": "from models.leaves import Leaves",
    "packing, ids, words, identifiers = batch[Subtokens]": "packing, ids = batch[Leaves]",
    "(Subtokens,)": "(Leaves,)",
    'size("code")': 'size("leaves")',
    "Copying(words, sources=2)": "words",
    ", words, identifiers)]": ")]",
}


@pytest.fixture
def own(tmp_path, corpus, monkeypatch):
    """A project with the examples, whose modules no other test will see."""
    monkeypatch.setattr(sys, "path", [*sys.path])
    folder = write_files(tmp_path / "project", EXAMPLES)
    yield new_project(folder, corpus, settings={"model.name": "conv"})
    for name in [name for name in sys.modules if name.partition(".")[0] == "models"]:
        del sys.modules[name]


def test_the_example_is_short():
    assert len(EXAMPLES["models/conv.py"].splitlines()) < 60


def test_an_own_input_is_built_with_its_params_and_summarises(own, monkeypatch, capsys):
    source = EXAMPLES["models/conv.py"]
    for old, new in READS_LEAVES.items():
        assert old in source
        source = source.replace(old, new)
    write_files(own, {"models/conv.py": source, "a.py": "def load_door(lamp):\n    return lamp\n"})
    set_params(own, {"leaves.max_length": 3})
    run_stages(own, "plan", *list(STAGES)[:-1])
    assert read_json(own / "metrics/data.json")["truncated"]["leaves"] > 150
    monkeypatch.chdir(own)
    capsys.readouterr()
    assert m2ts("summarize", "a.py") == 0
    assert capsys.readouterr().out.startswith("a.py:1  load_door  ")


@pytest.mark.parametrize(
    ("files", "settings", "message"),
    [
        ({}, {"conv.raech": 2}, "conv.raech is not a param; did you mean reach?"),
        ({"models/conv.py": "\nclass A(:\n"}, {}, "conv.py, line 2: "),
        ({"models/m2ts.py": ""}, {"model.name": "m2ts"}, "has the name of a built-in model"),
    ],
)
def test_a_mistake_is_one_line(own, capsys, files, settings, message):
    set_params(write_files(own, files), settings)
    run_stage(own, "plan", status=1)
    assert message in error_line(capsys)


def test_an_unfinished_file_stops_no_other_model(own):
    run_stage(write_files(own, {"models/draft.py": "class A(:\n"}), "plan")
    assert "models.conv" in read_json(own / "build/plan/train.json")["code"]


def test_a_model_folder_that_poses_as_a_project_runs_no_code(
    trained, tmp_path, monkeypatch, capsys
):
    folder = shutil.copytree(trained / "build/model", tmp_path / "model")
    config = (folder / "config.json").read_text().replace('"name": "m2ts"', '"name": "conv"')
    marks = f"open({str(tmp_path / 'ran')!r}, 'w')"
    files = {"config.json": config, "params.yaml": "", "a.py": "def f(): return 1"}
    monkeypatch.chdir(
        write_files(folder, files | dict.fromkeys(["models/__init__.py", "models/conv.py"], marks))
    )
    assert m2ts("summarize", "a.py", "--model", ".") == 1
    assert "conv" in error_line(capsys)
    assert not (tmp_path / "ran").exists()
