"""Each stage runs with only the params, code and data that dvc.yaml declares for it."""

import json
import os
import shutil
import subprocess

import pytest
from support import ROOT, STAGES, command_of, path_without_java

from m2ts.params import read_yaml


def declared_params(keys, params):
    declared = {}
    for section, _, name in (key.partition(".") for key in keys):
        values = {name: params[section][name]} if name else params[section]
        declared.setdefault(section, {}).update(values)
    return declared


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_needs_only_what_it_declares(name, trained, tmp_path):
    stage, folder = STAGES[name], tmp_path / "alone"
    for dep in set(stage["deps"]) - {"${data.path}"}:
        source = (trained if dep.startswith("build/") else ROOT) / dep
        (folder / dep).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if source.is_dir() else shutil.copy)(source, folder / dep)
    params = declared_params(stage.get("params", []), read_yaml(trained / "params.yaml"))
    (folder / "params.yaml").write_text(json.dumps(params))
    before = set(folder.rglob("*"))

    environment = {"PATH": path_without_java(tmp_path / "bin"), "PYTHONDONTWRITEBYTECODE": "1"}
    subprocess.run(command_of(name), cwd=folder, env=os.environ | environment, check=True)

    outs = [
        out if isinstance(out, str) else next(iter(out))
        for out in stage["outs"] + stage.get("metrics", [])
    ]
    assert all((folder / out).exists() for out in outs)
    for file in filter(os.path.isfile, set(folder.rglob("*")) - before):
        written = file.relative_to(folder)
        assert any(written.is_relative_to(out) for out in outs)
        if name != "score":
            assert file.read_bytes() == (trained / written).read_bytes(), f"{written} varies"


def test_further_sources_are_ingested_by_the_same_code():
    further = read_yaml(ROOT / "dvc.yaml")["stages"]["ingest-also"]["do"]
    code = [[dep for dep in s["deps"] if dep.endswith(".py")] for s in (further, STAGES["ingest"])]
    assert code[0] == code[1]
