"""The fixtures are a few files of each old release, as `m2ts init` wrote them."""

import shutil
from itertools import count
from pathlib import Path

import pytest
from support import DEFAULTS, ROOT, error_line, m2ts, run_stage, set_params, write_files

from m2ts.models.config import resolved
from m2ts.params import flattened, read_yaml
from m2ts.pipeline.checks import check_params
from m2ts.pipeline.pin import PIN, Pin
from m2ts.presets import preset, write_params
from m2ts.project import code_files, commits, upgrade
from m2ts.project.code_files import KEPT
from m2ts.project.template import installed_pin, pipeline_files, stamp
from m2ts.tools import git
from m2ts.version import __version__

PARAMS = Path("params.yaml")


def commit():
    git("add", "--all")
    git("commit", "--message", "Work")


def append(name, text):
    Path(name).write_text(Path(name).read_text() + text)


def contents():
    files = (file for file in Path().rglob("*") if file.is_file() and file.parts[0] != ".git")
    return {file.as_posix(): file.read_bytes() for file in files}


@pytest.fixture
def old(request, tmp_path, monkeypatch):
    release = getattr(request, "param", "0.2")
    shutil.unpack_archive(ROOT / f"tests/fixtures/project-{release}.zip", tmp_path / "old")
    monkeypatch.chdir(tmp_path / "old")
    git("init")
    git("config", "user.name", "A user")
    git("config", "user.email", "user@localhost")
    commit()
    return Path.cwd()


def upgraded():
    assert m2ts("upgrade") == 0
    return flattened(read_yaml(PARAMS))


@pytest.mark.parametrize("old", ["0.1", "0.2"], indirect=True)
def test_an_untouched_project_becomes_a_new_one(old):
    write_files(old, {"m2ts/__pycache__/cli.pyc": ""})
    assert upgraded() == flattened(DEFAULTS)
    files = contents()
    assert files.items() >= pipeline_files().items()
    assert {name for name in files.keys() - pipeline_files() if name[0] != "."} == {
        *("m2ts.lock", "params.yaml", "models/__init__.py")
    }
    lines = [sorted(file.read_text().splitlines()) for file in (PARAMS, ROOT / PARAMS)]
    assert lines[0] == lines[1]
    upgraded()
    assert contents() == files
    assert (git("status", "--porcelain"), git("rev-list", "--count", "HEAD")) == ("", "2\n")


def test_the_paper_preset_becomes_todays(old):
    write_params(PARAMS, read_yaml(Path("m2ts/presets/paper.yaml")))
    set_params(old, {"model.layers": 2})
    assert upgraded() == flattened(DEFAULTS) | flattened(preset("paper")) | {"model.layers": 2}


@pytest.mark.parametrize(
    ("before", "name", "positions"),
    [
        ({"model.ast": False}, "v-transformer", 0),
        ({"model.ast": False, "model.relative_positions": 32}, "neuralcodesum", 32),
        ({"model.ast": False, "model.relative_positions": 32, "model.copying": False}, "v-transformer", 32),
        ({"model.relative_positions": 32}, "m2ts", 32),
    ],
)  # fmt: skip
def test_the_old_switches_name_an_architecture(old, before, name, positions):
    set_params(old, before)
    assert upgraded()["model.name"] == name
    assert resolved(read_yaml(PARAMS), None)["model"]["relative_positions"] == positions


def test_the_users_values_comments_and_sections_stay(old):
    own = 'notes:\n  text: |\n    one\n    # two\n  colour: "a #b"\n\n'
    edits = {
        "data:\n": f"{own}data:\n",
        "  also: {}": "  also:\n    more: 'x # y'",
        "  rank: 16  # of the adapters that are trained on top of it": "  # tried 4\n  rank: 8  # best",
        "\nadviser:": "\n# for later\nadviser:",
        "  heads: 2": "  heads: 4  # more",
        "  layers: 2": "  gate: true\n  layers: 2",
    }  # fmt: skip
    text = PARAMS.read_text().partition("devices:")[0]
    for stock, edit in edits.items():
        text = text.replace(stock, edit)
    PARAMS.write_text(text + "devices: {processes: 2, hosts: 1}\nseed: 3\n# the end\n")
    assert upgraded() == flattened(DEFAULTS) | {
        "notes.text": "one\n# two\n",
        "notes.colour": "a #b",
        "data.also": {"more": "x # y"},
        "lm_fusion.lora_rank": 8,
        "model.heads": 4,
        "model.gate": True,
        "devices.processes": 2,
    }
    kept = [own, "# tried 4\n  lora_rank: 8  # best", "# for later\nlm_fusion:", "4  # more"]
    assert [part for part in kept if part not in PARAMS.read_text()] == []
    assert PARAMS.read_text().endswith("seed: 3\n# the end\n")


def test_suites_get_todays_names(old):
    set_params(old, {"model.ast": False, "model.relative_positions": 32})
    suite = "rows:\n  tree: {model.ast: true}  # mine\n  small:\n    adviser.rank: 4  # low\n"
    others = {"other.yaml": "rows: [model.ast]\n", "broken.yml": "{"}
    write_files(old, {"suites/a.yaml": suite, "../b.yaml": suite} | others)
    assert m2ts("upgrade", "../b.yaml") == 0
    assert read_yaml(Path("suites/a.yaml"))["rows"] == {
        "tree": {"model.name": "m2ts", "model.relative_positions": 32, "model.copying": True},
        "small": {"lm_fusion.lora_rank": 4},
    }
    assert Path("../b.yaml").read_text() == Path("suites/a.yaml").read_text()
    assert Path("../b.yaml").read_text().count("#") == 2
    assert {name: Path(name).read_text() for name in others} == others


@pytest.fixture
def edited(old):
    """The user's version of each file, by its place among those that are kept."""
    append("m2ts/errors.py", "COMMITTED = 1\n")
    append("dvc.yaml", "# committed\n")
    commit()
    append("stages/embed.py", "STAGED = 1\n")
    write_files(old, {"notes.txt": "staged"})
    git("add", "stages", "notes.txt")
    versions = {"staged/stages/embed.py": Path("stages/embed.py").read_bytes()}
    shutil.copy("stages/split.py", "stages/embed.py")
    write_files(old, {"m2ts/model/idea.py": "UNTRACKED = 1\n", "stages/mine.py": "OWN = 1\n"})
    names = ["m2ts/errors.py", "dvc.yaml", "stages/embed.py", "m2ts/model/idea.py"]
    return versions | {name: Path(name).read_bytes() for name in names}


def test_edits_are_kept_and_named(edited, capsys):
    upgraded()
    kept = {name: text for name, text in contents().items() if name.startswith(KEPT.name)}
    assert kept == {f"{KEPT}/{n}": text for n, text in (edited | {".dvcignore": b"*\n"}).items()}
    said = capsys.readouterr().err
    assert all(f"{KEPT}/{name}\n" in said for name in edited)
    assert "left stages/mine.py" in said
    assert not Path("m2ts").exists()
    assert git("status", "--porcelain") == "A  notes.txt\n?? stages/mine.py\n"


def test_a_linked_library_is_left_whole(old):
    Path("m2ts").symlink_to(Path("m2ts").rename(old.parent / "library"))
    upgraded()
    assert (KEPT / "m2ts/errors.py").exists()


def test_a_second_run_finishes_an_interrupted_one(old, edited, monkeypatch):
    def failing_after(step, steps):
        def run(*arguments):
            if next(steps) <= 0:
                raise OSError("interrupted")
            return step(*arguments)

        return run

    for limit in count(0, 3):
        monkeypatch.chdir(shutil.copytree(old, old.parent / str(limit)))
        with monkeypatch.context() as patch:
            steps = count(limit, -1)
            for module, name in (
                (upgrade, "write_whole"),
                (code_files, "write_whole"),
                (commits, "git"),
            ):
                patch.setattr(module, name, failing_after(getattr(module, name), steps))
            if m2ts("upgrade") == 0:
                break
        assert upgraded() == flattened(DEFAULTS)
        wanted = pipeline_files() | {f"{KEPT}/{name}": text for name, text in edited.items()}
        assert contents().items() >= wanted.items()
        assert git("status", "--porcelain") == "A  notes.txt\n?? stages/mine.py\n"
    assert limit > 20


@pytest.fixture
def pinned(old):
    """A project of an earlier release with a pin, whose `train` stage was another."""
    upgraded()
    write_files(old, {"stages/train.py": "EARLIER = 1\n"})
    files = installed_pin().files | {"stages/train.py": stamp("stages/train.py", b"EARLIER = 1\n")}
    PIN.write_bytes(Pin(release="0.2.9", files=files).as_bytes())
    commit()
    return old


def test_a_later_upgrade_replaces_only_what_the_release_changed(pinned):
    append("dvc.yaml", "# mine\n")
    set_params(pinned, {"train.select_by": "bleu", "model.heads": 2})
    params = flattened(read_yaml(PARAMS))
    PARAMS.write_text(PARAMS.read_text().replace("  hosts: 1\n", ""))
    assert upgraded() == params
    check_params(read_yaml(PARAMS))
    assert Path("dvc.yaml").read_text().endswith("# mine\n")
    assert contents()["stages/train.py"] == pipeline_files()["stages/train.py"]
    assert (Pin.of(pinned), KEPT.exists()) == (installed_pin(), False)


def test_plan_refuses_another_release(pinned, capsys):
    run_stage(pinned, "plan", status=1)
    assert f"0.2.9, and {__version__} is installed; run `m2ts upgrade`" in error_line(capsys)


@pytest.mark.parametrize("project", ["old", "pinned"])
@pytest.mark.parametrize("command", [("preset", "paper"), ("ablate", "heads")])
def test_other_commands_ask_for_an_upgrade(request, project, command, capsys):
    request.getfixturevalue(project)
    before = contents()
    assert m2ts(*command) == 1
    assert "run `m2ts upgrade`" in error_line(capsys)
    assert contents() == before


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"pyproject.toml": (ROOT / "pyproject.toml").read_text()}, "a checkout of M2TS"),
        ({"m2ts.lock": '{"release": "10.0.0"}'}, "is of M2TS 10.0.0"),
        ({"m2ts.lock": "<<<<<<<"}, "m2ts.lock is damaged"),
        ({"params.yaml": "{"}, "not valid YAML"),
    ],
)
def test_a_refusal_writes_nothing(old, files, message, capsys):
    write_files(old, files)
    before = contents()
    assert m2ts("upgrade") == 1
    assert message in error_line(capsys)
    assert contents() == before


def test_another_dvc_project_is_refused(old, capsys):
    shutil.rmtree("m2ts")
    assert m2ts("upgrade") == 1
    assert "in no project" in error_line(capsys)


def test_the_version_is_printed(capsys):
    assert (m2ts("--version"), capsys.readouterr().out) == (0, f"m2ts {__version__}\n")
