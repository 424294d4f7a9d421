"""Small compressed files that unpack to far more than any corpus would."""

import gzip
import json
import random
import shutil

import pytest
from support import write_files

from m2ts.corpus.sources import open_source
from m2ts.errors import M2TSError

SWOLLEN = 3_000_000
PACKINGS = ["zip", "gztar", "bztar", "xztar"]


def entries(source):
    with open_source(str(source), {}) as opened:
        return list(opened.entries)


def packed(folder, files, packing):
    if packing == "gzip":
        files = {f"{name}.gz": gzip.compress(text.encode()) for name, text in files.items()}
        return write_files(folder, files)
    return shutil.make_archive(folder / "all", packing, write_files(folder / "in", files))


@pytest.mark.parametrize("packing", ["gzip", *PACKINGS])
@pytest.mark.parametrize(
    "files",
    [
        {"train.code": "a" * SWOLLEN, "train.nl": "b"},
        {"train.code": "a", "train.nl": "b" + "\n" * SWOLLEN},
        {"functions.json": "{}", "comments.json": "{" + " " * SWOLLEN + "}"},
    ],
    ids=["one line", "blank lines", "funcom"],
)
def test_a_corpus_that_swells_is_refused(tmp_path, files, packing):
    with pytest.raises(M2TSError, match="swells to over 50 times its size"):
        entries(packed(tmp_path, files, packing))


@pytest.mark.parametrize("packing", ["gzip", "zip", "gztar"])
def test_a_corpus_that_is_merely_large_is_read(tmp_path, packing):
    chance = random.Random(0)
    code = {n: f"int f() {{ return {chance.random()}; }}".ljust(300) for n in range(10_000)}
    files = {"functions.json": json.dumps(code), "comments.json": "{}"}
    assert len(entries(packed(tmp_path, files, packing))) == 10_000


@pytest.mark.parametrize("packing", ["zip", "gztar"])
def test_a_source_file_that_swells_costs_no_other(tmp_path, packing):
    files = {"a.py": "x = 1\n" * (SWOLLEN // 6), "b.py": "def b(): pass"}
    errors = {file.name: file.error for file in entries(packed(tmp_path, files, packing))}
    assert errors == {"a.py": "too large: swells to over 50 times its size", "b.py": None}


def test_source_files_that_swell_together_are_refused(tmp_path):
    files = {f"{number}.py": "\n" * (SWOLLEN // 10) for number in range(10)}
    with pytest.raises(M2TSError, match=r"all\.zip swells"):
        entries(packed(tmp_path, files, "zip"))


@pytest.mark.parametrize("value", ["[" * 100_000, "7" * 5000], ids=["deep", "long number"])
def test_json_that_python_cannot_hold_is_refused(tmp_path, value):
    write_files(tmp_path, {"functions.json": f'{{"1": {value}}}', "comments.json": "{}"})
    with pytest.raises(M2TSError, match=r"functions\.json is truncated or not JSON"):
        entries(tmp_path)
