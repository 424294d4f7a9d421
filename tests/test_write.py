"""`summarize --write` and `--diff`, from the command line."""

import shutil
import subprocess
import sys
from contextlib import chdir

import pytest
from support import ROOT, SHARED, m2ts, needs_shared, write_files

PLAIN = "def load_apple(door):\n    return open(door).read()\n"
NESTED = """\
class Shelf:
    def load_apple(self, door):
        # type: (str) -> object
        def load_lamp():
            # Not shared.
            class Lamp:
                def count_door(self):
                    return door

            return Lamp

        return load_lamp()

    def load_door(self): ...
"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    shutil.unpack_archive(ROOT / "tests/fixtures/model-format-1.zip", folder)
    return folder


def ruff(*arguments):
    subprocess.run([sys.executable, "-m", "ruff", *arguments, "--no-cache"], check=True)


def test_what_was_left_is_counted_by_its_reason(model, tmp_path, capsys):
    files = {
        "a.py": PLAIN,
        "b.py": "def f(): ...\ndef g(): ...\n",
        "c.py": f"# @generated\n{PLAIN}",
    }
    assert m2ts("summarize", write_files(tmp_path, files), "--model", model, "--write") == 0
    assert capsys.readouterr().err.splitlines() == [
        "left 3 functions undocumented:",
        "      2 with only `pass` or `...` for a body",
        "      1 in generated code",
        "added 1 doc comment",
    ]
    assert [name for name in files if (tmp_path / name).read_text() != files[name]] == ["a.py"]


@pytest.mark.parametrize(("width", "quotes"), [(40, "single"), (100, "double")])
def test_the_linter_and_formatter_stay_content(model, tmp_path, width, quotes):
    config = f"line-length = {width}\nlint.select = ['E', 'PIE']\nformat.quote-style = '{quotes}'"
    write_files(tmp_path, {"ruff.toml": config, "shop/a.py": NESTED})
    ruff("format", tmp_path)
    assert m2ts("summarize", tmp_path / "shop", "--model", model, "--write", "--all") == 0
    assert (tmp_path / "shop/a.py").read_text().count('"""') == 2 * 3
    ruff("format", "--diff", tmp_path)
    ruff("check", tmp_path)


@pytest.mark.parametrize("start", ["elsewhere", "project", "project/src"])
def test_a_patch_applies_at_the_root_of_its_repository(model, tmp_path, capfdbinary, start):
    names = ["project/src/a b.py", "project/src/\x1b[2Jé.py"]
    write_files(tmp_path, dict.fromkeys([*names, "elsewhere/a.py"], PLAIN))
    subprocess.run(["git", "init", "-q", tmp_path / "project"], check=True)
    with chdir(tmp_path / start):
        assert m2ts("summarize", tmp_path / "project/src", "--model", model, "--diff") == 0
    sys.stdout.flush()
    patch = capfdbinary.readouterr().out
    assert b"\x1b" not in patch
    subprocess.run(
        ["git", "apply", "--check"], input=patch, cwd=tmp_path / "project/src", check=True
    )
    subprocess.run(["git", "apply"], input=patch, cwd=tmp_path / "project", check=True)
    assert all('"""Load' in (tmp_path / name).read_text() for name in names)


@pytest.mark.parametrize("options", [[], ["--json"], ["--diff"]])
def test_control_characters_do_not_reach_a_terminal(model, tmp_path, capsys, monkeypatch, options):
    write_files(tmp_path, {"\x1b[2J\x9b\u202e.py": f"# \x1b[2J\n{PLAIN}def torn(:\n"})
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert m2ts("summarize", tmp_path, "--model", model, *options) == 0
    out, err = capsys.readouterr()
    assert "[2J" in out and "[2J" in err
    assert (out + err).replace("\n", "").isprintable()


@needs_shared
def test_the_sample_cases(model, tmp_path):
    cases = [line.split("\t") for line in (SHARED / "cases/expected.tsv").read_text().splitlines()]
    for name, check, _ in cases:
        if check not in ("unchanged", "keeps-header", "formatted"):
            continue
        before = (SHARED / "cases" / name).read_text()
        file = write_files(tmp_path, {name: before}) / name
        assert m2ts("summarize", file, "--model", model, "--write", "--all") == 0
        if check == "formatted":
            ruff("format", "--diff", file)
        elif check == "keeps-header":
            assert file.read_text().startswith(before[: before.index("\n", before.rindex("#"))])
        else:
            assert file.read_text() == before
