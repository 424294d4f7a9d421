import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import error_line, new_project, pairs, read_jsonl, run_stage, tiny_params, write_jsonl

from m2ts.corpus.assign import assign_splits
from m2ts.corpus.duplicates import Copy, Fingerprints, find_copies
from m2ts.corpus.params import SplitParams
from m2ts.store import read_columns, read_json

ORIGINAL = """int total(List<Item> items, int limit) {
    int sum = 0;
    for (Item item : items) { if (item.isActive() && sum < limit) { sum += item.price(); } }
    log.debug("summed", sum);
    return Math.min(sum, limit);
}"""
PREPARATION = ("ingest", "split", "parse", "subtokens", "embed", "powers", "inputs", "audit")


def test_copies_are_found_however_they_were_changed():
    held_out = {
        "reformatted": " ".join(ORIGINAL.replace("(", " ( ").split()),
        "renamed": ORIGINAL.replace("sum ", "acc ").replace("limit", "cap").replace("total", "add"),
        "edited": ORIGINAL.replace('log.debug("summed", sum);', ""),
        "unrelated": "int total(List<Item> items) { return items.stream().count(); }",
        "another getter": "int getWidth() { return width; }",
    }
    code = [ORIGINAL, "int getDepth() { return depth; }", *held_out.values()]
    prints = Fingerprints.of(code, list("abcdefg"), [""] * 7)
    copies = find_copies(prints[np.arange(2, 7)], prints[np.arange(2)], 0.7)
    assert copies.tolist() == [Copy.EXACT, Copy.NEAR, Copy.NEAR, Copy.NONE, Copy.NONE]


def assign(seed=0, **columns):
    rows = pd.DataFrame(dict.fromkeys(["split", "project", "file"]) | columns)
    params = SplitParams.of(tiny_params({"split.seed": seed}))
    return assign_splits(rows.reset_index(names="id"), params, [8, 1, 1])[:2]


@pytest.mark.parametrize(("projects", "unit"), [(40, "project"), (2, "file")])
def test_projects_or_files_stay_together(projects, unit):
    groups = {"project": np.arange(2000) % projects, "file": np.arange(2000) % 200}
    splits, by = assign(**groups)
    assert by == unit
    assert pd.Series(splits).groupby(groups[unit]).nunique().max() == 1
    assert np.bincount(splits).tolist() == [1600, 200, 200]
    assert assign(**groups)[0].tolist() == splits.tolist() != assign(seed=1, **groups)[0].tolist()


def test_a_corpus_keeps_its_splits_and_gains_those_it_lacks():
    assert assign(split=["test", "train", "valid"])[0].tolist() == [2, 0, 1]
    splits, _ = assign(split=["train"] * 90 + ["test"] * 5)
    assert (np.bincount(splits).tolist(), set(splits[90:])) == ([80, 10, 5], {2})
    assert set(assign(split=[None] * 50 + ["test"] * 50)[0][50:]) == {2}
    assert np.bincount(assign(split=["valid"] * 100)[0]).tolist() == [80, 10, 10]


def prepare(folder, rows, changes=None):
    new_project(folder, write_jsonl(folder / "rows.jsonl", rows), settings=changes)
    for stage in PREPARATION:
        run_stage(folder, stage)
    return read_json(folder / "metrics/data.json")


@pytest.mark.parametrize(("dedup", "kept"), [("near", 1), ("exact", 2), ("none", 3)])
def test_dedup_chooses_what_leaves(tmp_path, dedup, kept):
    code = [
        ORIGINAL,
        "void a() { }",
        ORIGINAL,
        ORIGINAL.replace("limit", "cap"),
        "void zebra() { }",
    ]
    splits = ["train", "valid", "test", "test", "test"]
    rows = [
        {"code": c, "summary": f"about {s}", "split": s} for c, s in zip(code, splits, strict=True)
    ]
    audit = prepare(tmp_path, rows, {"split.dedup": dedup, "subtokens.min_count": 1})
    assert audit["kept"] == {"train": 1, "valid": 1, "test": kept}
    assert audit["duplicates"] == {kind: {"valid": 0, "test": 1} for kind in ("exact", "near")}
    vocabularies = read_json(tmp_path / "build/subtokens/vocabularies.json")
    assert "zebra" not in vocabularies["code"]
    assert vocabularies["summary"][4:] == ["about", "train"]
    assert audit["unknown_rate"]["summary"] == {"train": 0, "valid": 0.5, "test": 0.5}


FAULTS = {
    "syntax error": {"code": "int f( { "},
    "empty summary": {"summary": " "},
    "one-word summary": {"summary": "Done."},
    "fewer than two nodes": {"code": "Lonely() { }"},
    "neither Java nor Python": {"language": "Go"},
}


@settings(max_examples=10)
@given(st.dictionaries(st.integers(0, 59), st.sampled_from(list(FAULTS)), max_size=5))
def test_every_row_is_kept_in_line_or_rejected_with_its_reason(faults):
    rows = [row | FAULTS.get(faults.get(number), {}) for number, row in enumerate(pairs(60))]
    with TemporaryDirectory() as name:
        folder = Path(name)
        audit = prepare(folder, rows, {"parse.java_parser": "javalang", "split.dedup": "none"})
        rejects = read_jsonl((folder / "build/rejects.jsonl").read_text())
        kept = read_columns(
            folder / "build/split/pairs.parquet", "id", "code", "summary"
        ).to_pylist()
    reasons = {reject["id"]: reject["reason"].partition(":")[0] for reject in rejects}
    assert reasons == {f"row{number}": fault for number, fault in faults.items()}
    assert sum(audit["kept"].values()) + sum(audit["rejected"].values()) == audit["read"] == 60
    assert [r for r in kept if r["id"] not in reasons] == [
        r for r in rows if r["id"] not in reasons
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"code": "def f x return x", "summary": "a b"}] * 3, "3 of 3 rows .* 'lost punctuation'"),
        ([{"code": "void f() { }", "summary": ""}], "no function with a summary"),
    ],
)
def test_an_unusable_corpus_stops_the_run(tmp_path, capsys, rows, message):
    (tmp_path / "rows.json").write_text(json.dumps(rows, indent=1))
    run_stage(new_project(tmp_path, "rows.json"), "ingest", status=1)
    assert re.search(f"rows.json.*{message}", error_line(capsys))
