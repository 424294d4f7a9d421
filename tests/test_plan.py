"""A result belongs to the params, code and data that made it."""

import shutil

import pytest
from safetensors.torch import load_file, save_file
from support import ROOT, error_line, run_stage, set_params, write_files

from m2ts.decoding import predict
from m2ts.params import read_yaml
from m2ts.pipeline import code
from m2ts.pipeline.plan import make_plan
from m2ts.presets import preset
from m2ts.runtime import hub
from m2ts.store import read_json


@pytest.fixture
def changed(project, monkeypatch):
    """Gives the stages whose plans changed since it was last called, on a copy of the library."""
    monkeypatch.setattr(code, "LIBRARY", shutil.copytree(ROOT / "m2ts", project / "m2ts"))
    monkeypatch.chdir(project)
    plans = [make_plan(read_yaml(project / "params.yaml"))]

    def changed():
        plans.append(make_plan(read_yaml(project / "params.yaml")))
        return [stage for stage, plan in plans[-1].items() if plan != plans[-2].get(stage)]

    return changed


def append(file, text):
    file.write_text(file.read_text() + text)


def test_a_stage_follows_its_imports_and_ignores_comments(project, changed):
    model = project / "m2ts/models/m2ts/msa.py"
    append(model, '\n# A comment.\n"""And a docstring."""\n')
    append(project / "m2ts/console.py", "WIDTH = 80\n")
    append(project / "m2ts/version.py", '__version__ = "9.0.0"\n')
    append(project / "m2ts/models/code2seq.py", "OTHER = 1\n")
    assert changed() == []
    write_files(project, {"m2ts/models/m2ts/new.py": "SCALE = 1\n"})
    append(model, "def later():\n    from . import new\n")
    assert changed() == ["train", "decode"]
    write_files(project, {"m2ts/models/m2ts/new.py": "SCALE = 2\n"})
    assert changed() == ["train", "decode"]


def test_no_data_stage_depends_on_a_models_code(project, changed):
    for part in ("models", "nn", "training", "decoding"):
        for file in project.glob(f"m2ts/{part}/**/*.py"):
            append(file, "EDITED = True\n")
    assert changed() == ["train", "decode"]


def test_a_stage_follows_the_libraries_that_it_imports(changed, monkeypatch):
    version_of = code.version_of
    monkeypatch.setattr(code, "version_of", lambda n: "99" if n == "javalang" else version_of(n))
    assert changed() == ["parse"]


@pytest.mark.parametrize(
    ("settings", "stages"),
    [
        ({"devices.processes": 2, "train.accumulate": 4}, []),
        ({"decode.beam": 2}, ["decode"]),
        ({"model.layers": 1}, ["train"]),
        ({"paths.max_paths": 3, "model.d_embedding": 8}, []),
        ({"model.name": "v-transformer"}, ["embed", "powers", "train", "decode"]),
        ({"parse.max_nodes": 9}, ["embed", "powers", "train"]),
        ({"msa.scales": 2}, ["powers", "train"]),
    ],
)
def test_a_param_reaches_only_the_stages_that_read_it(project, changed, settings, stages):
    set_params(project, settings)
    assert changed() == stages


def test_a_stage_follows_the_content_of_pretrained_folders(project, trained, bert, changed):
    base = shutil.copytree(trained / "build/model", project / "base")
    own_bert = shutil.copytree(bert, project / "bert")
    set_params(project, {"embed.model": "bert"})
    changed()
    append(own_bert / "vocab.txt", "\nmore")
    assert changed() == ["embed"]
    set_params(project, {"train.init_from": "base"})
    changed()
    append(base / "config.json", "\n")
    assert changed() == ["split", "subtokens", "embed", "powers", "train"]


@pytest.mark.parametrize("name", ["quick", "paper", "best"])
def test_the_presets_models_are_pinned(name):
    models = {preset(name)[section]["model"] for section in ("embed", "lm_fusion")}
    assert models - {None} <= hub.PINNED.keys()


def test_a_name_stands_for_the_commit_that_was_fetched(tmp_path, monkeypatch):
    commit, cached = "a" * 40, "models--owner--model"
    files = {f"{cached}/refs/v2": commit, f"{cached}/snapshots/{commit}/config.json": "{}"}
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", write_files(tmp_path, files))
    assert hub.locate("owner/model@v2") == ("owner/model", commit)


def test_a_pretrained_model_that_lacks_tensors_is_refused(project, bert, capsys):
    weights = shutil.copytree(bert, project / "bert") / "model.safetensors"
    save_file({k: v.clone() for k, v in load_file(weights).items() if "query" not in k}, weights)
    set_params(project, {"embed.model": "bert"})
    run_stage(project, "embed", status=1)
    assert "lacks 2 of its tensors" in error_line(capsys)


@pytest.fixture
def under_dvc(project, monkeypatch):
    run_stage(project, "plan")
    monkeypatch.setenv("DVC_STAGE", "any")
    return project


def test_a_param_edited_meanwhile_is_not_taken_for_the_results(under_dvc, monkeypatch, capsys):
    def edit_and_search(*arguments):
        set_params(under_dvc, {"decode.beam": 2})
        return search(*arguments)

    search = predict.beam_search
    monkeypatch.setattr(predict, "beam_search", edit_and_search)
    run_stage(under_dvc, "decode")
    for recorded in ("plan/decode.json", "model/search.json"):
        assert '"beam": 5' in (under_dvc / "build" / recorded).read_text()
    run_stage(under_dvc, "score", status=1)
    assert "params.yaml has changed since the `plan` stage" in error_line(capsys)
    run_stage(under_dvc, "plan")
    assert read_json(under_dvc / "build/plan/decode.json")["params"]["decode"]["beam"] == 2


def test_a_stage_refuses_a_plan_of_other_code(under_dvc, capsys):
    append(under_dvc / "stages/split.py", "LIMIT = 1\n")
    run_stage(under_dvc, "split", status=1)
    assert "stages.split has changed" in error_line(capsys)


def test_a_corpus_that_changed_is_not_recorded(under_dvc, corpus, capsys):
    set_params(under_dvc, {"data.path": str(shutil.copy(corpus, under_dvc / "own.jsonl"))})
    run_stage(under_dvc, "plan")
    append(under_dvc / "own.jsonl", '{"code": "void f() {}", "summary": "Does it."}\n')
    run_stage(under_dvc, "ingest", status=1)
    assert "own.jsonl has changed" in error_line(capsys)
