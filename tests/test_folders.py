"""What is read of a folder, whatever else lies there."""

import json
import re
import shutil
import subprocess

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from support import write_files

from m2ts.corpus.rows import Pair
from m2ts.corpus.sources import open_source
from m2ts.errors import M2TSError

PYTHON = "def one():\n    return 1"
ROW = json.dumps({"code": PYTHON, "summary": "Gives one."}) + "\n"


def read(folder, columns=None):
    """The split of each pair, or the name of each source file."""
    with open_source(str(folder), columns or {}, need_summaries=True) as source:
        return [entry.split if isinstance(entry, Pair) else entry.name for entry in source.entries]


def aligned(*folders):
    texts = {"code.original": "void a() { }", "javadoc.original": "does a"}
    return {f"{folder}/{name}": text for folder in folders for name, text in texts.items()}


@pytest.mark.parametrize("target", ["elsewhere", "corpus/all/first", "corpus/.store"])
def test_a_split_may_be_a_link(tmp_path, target):
    write_files(tmp_path, aligned(target, "corpus/test", "corpus/valid"))
    (tmp_path / "corpus/train").symlink_to(tmp_path / target)
    assert read(tmp_path / "corpus") == ["test", "train", "valid"]


def test_a_split_that_git_ignores_is_read(tmp_path):
    files = aligned("train", "test") | {".gitignore": "/train", "train/left_out.py": PYTHON * 9}
    assert read(write_files(tmp_path, files)) == ["test", "train"]


@pytest.mark.parametrize("link", ["train", "train.jsonl"])
def test_a_split_whose_link_dangles_is_refused(tmp_path, link):
    folder = write_files(tmp_path / "corpus", {"test.jsonl": ROW})
    (folder / link).symlink_to("unmounted")
    for source in (folder, shutil.make_archive(folder, "tar", folder)):
        with pytest.raises(M2TSError, match=f"{link} is a link that cannot be followed"):
            read(source)


def test_linked_source_is_read_once(tmp_path):
    write_files(tmp_path, dict.fromkeys(["top.py", "other/b.py", "tree/src/a.py"], PYTHON))
    links = {"test": "src", "up": "..", "one": "../other", "two": "../other", "one/back": "../tree"}
    for name, target in links.items():
        (tmp_path / "tree" / name).symlink_to(target)
    assert read(tmp_path / "tree") == ["one/b.py", "src/a.py"]


SCRIPT = {"prepare.py": "import json\n" * 50}
COUNTRIES = "code,description\n" + "AQ,Antarctica (the continent)\n" * 999


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"train.jsonl": ROW, "test.jsonl": ROW}, ["test", "train"]),
        ({"data/train.jsonl": ROW, "dataset_info.json": '{\n"description": "a"}'}, ["train"]),
        ({"deep/down/pairs.jsonl": ROW * 99}, [None] * 99),
        (aligned("train"), ["train"]),
        ({"tests/fixtures/train.jsonl": ROW, "package.json": "{}"}, ["prepare.py"]),
        ({"train.csv": COUNTRIES, "broken.jsonl": "{" * 999}, ["prepare.py"]),
    ],
)
def test_a_script_hides_no_corpus_and_a_fixture_hides_no_source(tmp_path, files, expected):
    assert read(write_files(tmp_path, SCRIPT | files)) == expected


def test_a_table_beside_a_script_is_known_by_the_users_columns(tmp_path):
    write_files(tmp_path, SCRIPT | {"train.jsonl": ROW.replace("code", "body")})
    assert read(tmp_path, {"code": "body"}) == ["train"]


def test_pybs_repository_split_is_read_unless_the_usual_edition_is_beside_it(tmp_path):
    def edition(prefix, split):
        texts = {"declbodies": "def a(): DCNL  DCSP pass", "descriptions": "'Does a.'"}
        return {f"{prefix}data_ps.{kind}.{split}": text for kind, text in texts.items()}

    assert read(write_files(tmp_path, edition("repo_split.", "test"))) == ["test"]
    assert read(write_files(tmp_path, edition("", "valid"))) == ["valid"]


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    subprocess.run(["git", "init", "-q", folder], check=True)
    names = ["a", "z", "a z", "]", "!a", "1", "é"]
    folders = ["", "a/", "a/z/", "z /"]
    return write_files(folder, {f"{at}{name}.py": "" for at in folders for name in names})


PARTS = ["a", "z", ".py", "*", "**/", "***", "/", "?", "[", "]", "!", "\\", " ", "\t", "\n", "\r"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PARTS), max_size=8).map("".join))
@example("[y-b].py\nz\\\n!\n[z-a].py")
@example("[[:digit:]].py\n[[:nonsense:]]\n[]].py\n\\!a.py\n??.py")
@example("a.py\t\nz\\ \n1.py\fz.py\n**//\n***/z\na\\/1.py")
@example("\ufeffa/**\r\n!a/z/\r\n!a/1.py  \r\n")
def test_a_gitignore_hides_what_it_hides_from_git(checkout, rules):
    assume(not re.search(r"[^*/\n]\*{2,}\\?/", rules))  # on `a**/`, git contradicts its manual
    (checkout / ".gitignore").write_bytes(f"{rules}\n!/é.py".encode())
    command = ["git", "ls-files", "-z", "--others", "--exclude-per-directory=.gitignore", "*.py"]
    listed = subprocess.run(command, cwd=checkout, capture_output=True, check=True).stdout
    assert set(read(checkout)) == set(listed.decode().split("\0")) - {""}
