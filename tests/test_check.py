"""`summarize --check`, and choosing functions with --all, --exclude and --since."""

import subprocess
import sys

import pytest
from ruamel.yaml import YAML
from support import ROOT, error_line, m2ts, write_files

from m2ts.tools import git

PYTHON = """
def shown(): return 1
def _hidden(): return 1
def documented():
    '''It is.'''
    def inner(): return 1
    return inner()
class _Own:
    def method(self): return 1
"""
JAVA = """
public class A {
    public int open() { return 1; }
    protected int inherited() { return 1; }
    int local() { return 1; }
    private static class B { public int within() { return 1; } }
}
"""


@pytest.fixture
def listed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def listed(*arguments):
        status = m2ts("summarize", "--check", *arguments)
        names = [line.split()[-1] for line in capsys.readouterr().out.splitlines()]
        assert status == bool(names)
        return sorted(names)

    return listed


@pytest.fixture
def repository(tmp_path):
    write_files(tmp_path, {"a.py": "def old(): return 1\ndef edited(): return 1\n"})
    write_files(tmp_path, {"before.py": "def renamed(): return 1\n"})
    git("init", cwd=tmp_path)
    git("add", "--all", cwd=tmp_path)
    git("-c", "user.name=t", "-c", "user.email=t@localhost", "commit", "-m", "A", cwd=tmp_path)
    return tmp_path


def test_only_public_functions_count_unless_all_are_asked_for(tmp_path, listed):
    write_files(tmp_path, {"a.py": PYTHON, "A.java": JAVA})
    assert listed() == ["inherited", "open", "shown"]
    private = ["_hidden", "inner", "local", "method", "within"]
    assert listed("--all") == sorted([*listed(), *private])


def test_a_modules_exports_are_its_public_functions(tmp_path, listed):
    write_files(tmp_path, {"a.py": "__all__ = ['b']\ndef a(): return 1\ndef b(): return 1\n"})
    assert listed() == ["b"]


@pytest.mark.parametrize(
    ("globs", "names"),
    [
        (["tests"], ["kept"]),
        (["./tests/"], ["kept"]),
        (["test_*.py"], ["helper", "kept"]),
        (["tests/**/*.py", "!util.py"], ["helper", "kept"]),
        (["*.py"], []),
    ],
)
def test_exclude_takes_the_patterns_of_gitignore(tmp_path, listed, globs, names):
    files = {"a.py": "kept", "tests/test_a.py": "case", "tests/util.py": "helper"}
    write_files(tmp_path, {file: f"def {name}(): return 1\n" for file, name in files.items()})
    assert listed(*(f"--exclude={glob}" for glob in globs)) == names


def test_since_takes_new_and_edited_functions_but_not_moved_ones(repository, listed):
    assert listed("--since", "HEAD") == []
    (repository / "before.py").rename(repository / "after.py")
    changed = "def edited(): return 2\n\n\ndef old(): return 1\n"
    write_files(repository, {"a.py": changed, "b.py": "def untracked(): return 1\n"})
    assert listed("--since", "HEAD") == ["edited", "untracked"]


@pytest.mark.parametrize("revision", ["nowhere", "--output=made"])
def test_since_refuses_what_is_no_revision(repository, capsys, revision):
    assert m2ts("summarize", repository, "--check", f"--since={revision}") == 1
    assert f"{revision} is not a revision" in error_line(capsys)
    assert not (repository / "made").exists()


def test_a_file_that_cannot_be_read_fails_the_check(tmp_path, capsys):
    assert m2ts("summarize", write_files(tmp_path, {"a.py": "def f(:\n  1 +\n"}), "--check") == 1
    assert "cannot check" in capsys.readouterr().err


def test_the_hook_runs_without_loading_a_model(tmp_path):
    [hook] = YAML(typ="safe").load(ROOT / ".pre-commit-hooks.yaml")
    command = [sys.executable, "-X", "importtime", "-m", *hook["entry"].split(), "a.py"]
    folder = write_files(tmp_path, {"a.py": PYTHON})
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (1, "a.py:2  shown\n")
    assert "torch" not in done.stderr
