"""The test set stays put, and nothing leaks into it."""

import hashlib
import random
import shutil
from collections import Counter

import numpy as np
import pytest
from support import NOUNS, error_line, new_project, run_stage, write_jsonl

from m2ts.corpus.duplicates import Copy, Fingerprints, find_copies, jaccard
from m2ts.corpus.ingest import ingest
from m2ts.corpus.params import SourceParams
from m2ts.corpus.seen import Seen
from m2ts.store import read_columns, read_json


def function(number, variable="x", **columns):
    """A row whose code is like no other number's."""
    chance = random.Random(number)
    calls = "".join(
        f"{chance.choice(NOUNS)}{chance.randrange(999)}({variable}); " for _ in range(8)
    )
    code = f"void f{number}(int {variable}) {{ {calls}}}"
    return {"id": f"row{number}", "code": code, "summary": f"Does job {number}."} | columns


def repository(numbers, variable="x"):
    return [function(number, variable, path=f"File{number // 5}.java") for number in numbers]


def with_own_splits(**sizes):
    splits = [split for split, size in sizes.items() for _ in range(size)]
    return [function(number, split=split) for number, split in enumerate(splits)]


class Split:
    """A project that has been run as far as `split`."""

    def __init__(self, folder, rows, settings=None, also=None, status=0):
        folder.mkdir()
        self.out = folder / "build/split"
        also = {k: str(write_jsonl(folder / f"{k}.jsonl", v)) for k, v in (also or {}).items()}
        settings = {"split.dedup": "near", "data.also": also} | (settings or {})
        new_project(folder, write_jsonl(folder / "rows.jsonl", rows), settings=settings)
        run_stage(folder, "ingest")
        for name, path in also.items():
            ingest(path, SourceParams.read(folder / "params.yaml"), folder / "build/corpus" / name)
        run_stage(folder, "split", status)

    def rows(self, *splits):
        rows = read_columns(self.out / "pairs.parquet").to_pylist()
        return [row for row in rows if row["split"] in splits]

    def ids(self, *splits):
        return [row["id"] for row in self.rows(*splits)]

    @property
    def facts(self):
        return read_json(self.out / "split.json")

    @property
    def rejects(self):
        rejects = read_columns(self.out / "rejects.parquet").to_pylist()
        return {row["id"]: row["reason"] for row in rejects}

    def as_base(self):
        """The params that fine-tune a model trained on this split."""
        model = self.out.with_name("model")
        shutil.copytree(self.out / "seen", model / "parts/seen")
        return {"train.init_from": str(model)}


def test_further_sources_only_add_to_training(tmp_path):
    alone = Split(tmp_path / "alone", repository(range(200)))
    copies = repository(range(200), "renamed")
    new = [function(number, split="test") for number in range(200, 300)]
    both = Split(tmp_path / "both", repository(range(200)), also={"more": copies + new})

    held_out = alone.rows("valid", "test")
    assert len(held_out) == 40
    assert both.rows("valid", "test") == held_out
    assert both.rejects == {
        f"more/{row['id']}": "near-duplicate of valid or test code" for row in held_out
    }
    assert len(both.ids("train")) == 160 + 160 + 100


def test_ids_stay_unique_when_a_source_is_named_like_a_folder(tmp_path):
    rows = [function(number, id=f"lib/{number}") for number in range(20)]
    ids = Split(tmp_path / "a", rows, also={"lib": [function(99, id="0")]}).ids("train")
    assert len(ids) == len(set(ids)) == 17


@pytest.mark.parametrize("dedup", ["near", "exact", "none"])
def test_copies_of_valid_and_of_a_name_and_summary_leave_by_default(tmp_path, dedup):
    rewritten = {"code": "void F_0() { other(); }", "summary": "does job 0 ."}
    leaks = [
        function(1, id="same", split="test"),
        function(1, "renamed", id="renamed", split="test"),
        function(0, id="rewritten", split="test", **rewritten),
        function(9, id="same summary", split="test", summary="Does job 0."),
    ]
    rows = with_own_splits(train=1, valid=1, test=1) + leaks
    split = Split(tmp_path / "a", rows, {"split.dedup": dedup})
    reasons = {
        "same": "duplicate of valid code",
        "renamed": "near-duplicate of valid code",
        "rewritten": "name and summary of training code",
    }
    assert split.rejects == (reasons if dedup == "near" else {})
    assert split.facts["copies_of_valid"] == 2
    assert split.facts["same_name_and_summary"] == {"valid": 0, "test": 1}


@pytest.mark.parametrize(
    ("settings", "sizes"),
    [({}, [96, 2, 2]), ({"split.ratios": [6, 2, 2]}, [60, 20, 20]), ({"split.by": "row"}, [80, 10, 10])],
)  # fmt: skip
def test_the_users_ratios_or_unit_recut_a_corpus(tmp_path, settings, sizes):
    split = Split(tmp_path / "a", with_own_splits(train=96, valid=2, test=2), settings)
    assert [len(split.ids(name)) for name in ("train", "valid", "test")] == sizes
    assert read_columns(split.out / "test_ids.parquet")["id"].to_pylist() == split.ids("test")


def test_the_whole_test_split_is_listed_in_order(tmp_path):
    rows = with_own_splits(test=4, train=3, valid=1)
    rows[1] |= {"code": "void broken( {"}
    rows[2] |= {"code": rows[4]["code"]}
    split = Split(tmp_path / "a", rows)
    assert split.ids("test") == ["row0", "row3"]
    listed = read_columns(split.out / "test_ids.parquet")["id"].to_pylist()
    assert listed == ["row0", "row1", "row2", "row3"]


@pytest.mark.parametrize(
    ("projects", "files", "groups"),
    [
        ("abcc", "wxyz", ["c", "c"]),
        ("abac", "wxyz", ["a:y", "c:z"]),
        ("abac", "wxwz", ["row2", "row3"]),
    ],
)
def test_a_corpus_is_grouped_by_the_coarsest_unit_it_keeps_apart(tmp_path, projects, files, groups):
    places = zip(with_own_splits(train=1, valid=1, test=2), projects, files, strict=True)
    rows = [row | {"project": project, "path": file} for row, project, file in places]
    assert [row["group"] for row in Split(tmp_path / "a", rows).rows("test")] == groups


def test_dealt_rows_are_grouped_by_what_was_dealt(tmp_path):
    rows = Split(tmp_path / "a", repository(range(100))).rows("test")
    assert Counter(row["group"] for row in rows) == dict.fromkeys([row["path"] for row in rows], 5)


def test_a_source_is_known_by_its_rows_wherever_it_lies(tmp_path):
    rows = [function(number) for number in range(20)]
    edited = [*rows[:-1], rows[-1] | {"summary": "Does another job."}]
    first, moved, other = (
        Split(tmp_path / name, content).facts["sources"]["data.path"]
        for name, content in {"first": rows, "moved": rows, "other": edited}.items()
    )
    assert first == moved
    assert first["name"] == other["name"] == "rows.jsonl"
    assert first["digest"] != other["digest"]


@pytest.mark.parametrize("variable", ["x", "renamed"])
def test_fine_tuning_is_judged_on_what_the_base_model_never_saw(tmp_path, variable):
    base = Split(tmp_path / "base", repository(range(400)))
    tuned = Split(tmp_path / "tuned", repository(range(10, 450), variable), base.as_base())
    assert not set(tuned.ids("valid", "test")) & set(base.ids("train"))
    assert [len(tuned.ids(name)) for name in ("train", "valid", "test")] == [350, 45, 45]
    assert tuned.facts["copies_of_base_model"] == {"valid": 0, "test": 0}


def test_fine_tuning_on_the_same_corpus_keeps_its_test_set(tmp_path):
    base = Split(tmp_path / "base", repository(range(200)))
    tuned = Split(tmp_path / "tuned", repository(range(200)), base.as_base())
    assert tuned.rows("test") == base.rows("test")
    for name in ("rows.npy", "seen.json"):
        assert (tuned.out / "seen" / name).read_bytes() == (base.out / "seen" / name).read_bytes()


def test_the_record_passes_down_a_line_of_models(tmp_path):
    first = Split(tmp_path / "1", repository(range(100, 150)), also={"more": [function(4)]})
    second = Split(tmp_path / "2", repository(range(200, 250)), first.as_base())
    third = Split(tmp_path / "3", with_own_splits(train=2, valid=1, test=2), second.as_base())
    assert third.rejects == {"row4": "duplicate of the base model's code"}


def test_a_corpus_that_was_wholly_learnt_is_refused(tmp_path, capsys):
    base = Split(tmp_path / "base", repository(range(50)), also={"b": repository(range(50, 99))})
    Split(tmp_path / "tuned", repository(range(50, 99)), base.as_base(), status=1)
    assert "duplicate of the base model's code" in error_line(capsys)


def test_the_overlap_with_a_model_that_has_no_record_stays_unknown(tmp_path):
    first = Split(tmp_path / "1", repository(range(50)), {"train.init_from": str(tmp_path)})
    second = Split(tmp_path / "2", repository(range(50)), first.as_base())
    assert [split.facts["copies_of_base_model"] for split in (first, second)] == ["unknown"] * 2


@pytest.mark.parametrize("name", ["rows.npy", "seen.json"])
def test_a_damaged_record_is_refused(tmp_path, capsys, name):
    settings = Split(tmp_path / "base", repository(range(50))).as_base()
    file = tmp_path / "base/build/model/parts/seen" / name
    file.write_bytes(file.read_bytes()[:-5])
    Split(tmp_path / "tuned", repository(range(50)), settings, status=1)
    assert "truncated or damaged" in error_line(capsys)


def test_the_record_is_small_and_its_hashes_never_change(tmp_path):
    """Saved models hold these. If this fails, raise `seen.FORMAT` and keep reading the old one."""
    rows = np.load(Split(tmp_path / "a", repository(range(50))).out / "seen/rows.npy")
    assert rows.nbytes == 40 * 100
    assert hashlib.sha256(rows.tobytes()).hexdigest()[:12] == "efad42891907"


def test_hashes_alone_find_the_near_duplicates():
    def prints_of(code):
        return Fingerprints.of(code, code, code)

    code = [function(number)["code"] for number in range(1000)]
    originals = prints_of(code)
    edited = prints_of([text.replace("; ", "; more(); calls(1); here++; ", 1) for text in code])
    assert 0.7 <= jaccard(originals.sets, edited.sets).min() < 0.76
    recorded = Seen.by_model(None).plus([originals]).hashes
    assert (find_copies(edited, recorded, 0.7) == Copy.NEAR).mean() > 0.98
    unrelated = prints_of([function(number)["code"] for number in range(1000, 2000)])
    assert not find_copies(unrelated, recorded, 0.7).any()


def test_a_cap_keeps_the_same_rows_of_each_project_however_they_are_ordered(tmp_path):
    rows = [function(n, project=f"p{min(n // 4, 11)}") for n in range(90)]
    kept = []
    for name, ordered in {"a": rows, "b": rows[::-1]}.items():
        split = Split(tmp_path / name, ordered, {"split.per_project": 5})
        kept.append(read_columns(split.out / "pairs.parquet", "id", "group").to_pydict())
    assert Counter(Counter(kept[0]["group"]).values()) == {4: 11, 5: 1}
    assert set(kept[0]["id"]) == set(kept[1]["id"])
