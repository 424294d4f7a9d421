import gzip
import json
import shutil
import tarfile
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from itertools import chain

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SHARED, error_line, m2ts, needs_shared, read_jsonl, write_files

from m2ts.corpus import sources
from m2ts.corpus.extract import extract
from m2ts.corpus.pyb import unescape
from m2ts.corpus.sources import open_source
from m2ts.errors import M2TSError

JAVA, PYTHON = "int one ( ) { return _NUM ; }", "def two(a, b):\n    return 'a; b'"
DOCUMENTED = 'def two(a, b):\n    """Gives two. More."""\n    return \'a; b\''


def rows_at(location, columns=None):
    with open_source(str(location), columns or {}, need_summaries=True) as source:
        return list(chain.from_iterable(extract(source.entries)))


def zipped(text):
    return gzip.compress(text.encode())


CODESEARCHNET = {
    "code": DOCUMENTED,
    "docstring": "Gives two. More.",
    "repo": "o/r",
    "partition": "valid",
}
LAYOUTS = {
    "tl-codesum": (
        {
            "data/test/test.token.code": f"7\t{JAVA}\r\n",
            "data/test/test.token.nl": "7\tgives\fone .\n\n",
        },
        {"id": "7", "code": JAVA, "summary": "gives one .", "split": "test"},
    ),
    "tl-codesum json": (
        {"train.json": json.dumps({"id": 7, "code": JAVA, "comment": "Gives one. More."})},
        {"id": "7", "code": JAVA, "summary": "Gives one.", "split": "train"},
    ),
    "neuralcodesum": (
        {"dev/code.original": JAVA, "dev/javadoc.original": "gives one ."},
        {"id": "valid:1", "code": JAVA, "summary": "gives one .", "split": "valid"},
    ),
    "m2ts authors": (
        {"train/train.code": JAVA, "train/train.nl": "gives one ."},
        {"id": "train:1", "code": JAVA, "summary": "gives one .", "split": "train"},
    ),
    "funcom": (
        {
            "f/functions.json": json.dumps({"7": JAVA}),
            "f/comments.json": json.dumps({"7": "/** Gives one.\n * @return 1 */"}),
            "f/fid_pid.json": '{"7": 3}',
        },
        {"id": "7", "code": JAVA, "summary": "Gives one.", "split": None, "project": "3"},
    ),
    "pyb": (
        {
            "data_ps.declbodies.train.gz": zipped("def two(a, b): DCNL  DCSP return 'a; DCSP b'\n"),
            "data_ps.descriptions.train": "'Gives two\\'s DCNL value. More.'\n",
            "data_ps.metadata.train": "github/o/r/a b.py 9\n",
        },
        {"code": PYTHON, "summary": "Gives two's value.", "project": "o/r", "line": 9},
    ),
    "codesearchnet": (
        {"python/python_valid_0.jsonl.gz": zipped(json.dumps(CODESEARCHNET))},
        {"code": PYTHON, "summary": "Gives two.", "split": "valid", "project": "o/r"},
    ),
    "source": (
        {"a/b.py": DOCUMENTED, "notes.csv": "x"},
        {"id": "a/b.py:1", "code": PYTHON, "summary": "Gives two.", "file": "a/b.py"},
    ),
}


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
@pytest.mark.parametrize(("files", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_each_layout_as_a_folder_or_archive(tmp_path, files, expected, packing):
    folder = write_files(tmp_path / "corpus", files)
    [row] = rows_at(shutil.make_archive(tmp_path / "c", packing, folder) if packing else folder)
    assert row._asdict().items() >= expected.items()


def test_codesearchnet_as_parquet(tmp_path):
    names = ["func_code_string", "func_documentation_string", "repository_name", "split_name"]
    pq.write_table(pa.table([[v] for v in CODESEARCHNET.values()], names), tmp_path / "a.parquet")
    [row] = rows_at(tmp_path / "a.parquet")
    assert (row.code, row.summary, row.project, row.split) == (PYTHON, "Gives two.", "o/r", "valid")


@pytest.mark.parametrize(
    "text",
    [
        'code,summary\n"{code}",Gives two\n',
        '\ufeffCode;" SUMMARY ";\r\n"{code}";Gives two;\r\n;;\r\n',
        'sep=|\nSummary|Source Code\nGives two|"{code}"',
        'My functions\t\n\n\tcode\tsummary\n\n\t"{code}"\t Gives two \n',
    ],
)
def test_a_table_as_a_spreadsheet_saves_it(tmp_path, text):
    [row] = rows_at(write_files(tmp_path, {"T.CSV": text.format(code=PYTHON)}) / "T.CSV")
    assert (row.code, row.summary) == (PYTHON, "Gives two")


def test_unusual_columns_are_named(tmp_path):
    write_files(tmp_path, {"t.tsv": f"Body\tsummary\tBlurb\n{JAVA}\tno\tGives one\n"})
    [row] = rows_at(tmp_path / "t.tsv", {"code": "body", "summary": "blurb"})
    assert (row.code, row.summary) == (JAVA, "Gives one")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"train.code": "a\nb\n", "train.nl": "a\n"}, r"train.code has 2 lines, but .*train.nl has 1"),
        ({"train.code": "a\n", "train.nl": "a\nb\n"}, r"train.code has 1 lines, but .*train.nl has 2"),
        ({"train.code": "a\n"}, "train.code has no train.nl"),
        ({"test.token.code": "1\ta", "test.token.nl": "2\ta"}, "line 1 has id 1 in .* but 2 in"),
        ({"code.original": "def f x return x", "javadoc.original": "a"}, "punctuation.*PYB"),
        ({"train/functions.train": "1\tint f"}, "tokenized edition"),
        ({"functions.json": '{"1": "a', "comments.json": "{}"}, "functions.json is truncated"),
        ({"t.csv": "body,summary\na,b"}, "t.csv has no code column among body, summary"),
        ({"t.jsonl": '{"code": "a"}'}, "t.jsonl has no summary column"),
        ({"t.jsonl": '{"code": "a", "summary": "b"}\n{"co'}, "t.jsonl: line 2 is not JSON"),
        ({"t.csv": "code,summary\nf(a, b),c"}, "line 2 .* 3 cells under 2 headings"),
        ({"t.csv": 'code,summary\n"a,b\nc,d'}, "line 2 is badly quoted"),
        ({"t.csv": "code,summary\né,b".encode("cp1252")}, "t.csv is not UTF-8"),
        ({"t.csv": "code,summary,split\na,b,trian"}, "line 2 has the split 'trian'"),
        ({"t.csv": ""}, "t.csv has no rows"),
        ({"t.parquet": "PAR1"}, "t.parquet is truncated"),
        ({"t.jsonl.gz": zipped("{}" * 999)[:-12]}, "t.jsonl.gz is truncated"),
        ({"readme.md": ""}, "holds no Java or Python source"),
    ],
)  # fmt: skip
def test_bad_input_names_the_file_and_the_cause(tmp_path, files, message):
    with pytest.raises(M2TSError, match=message):
        rows_at(write_files(tmp_path, files))


@pytest.mark.parametrize("packing", ["zip", "tar", "gztar"])
def test_an_archive_cut_anywhere_is_refused(tmp_path, packing):
    folder = write_files(tmp_path / "src", {f"{n}.py": DOCUMENTED * 9 for n in range(3)})
    archive = tmp_path / shutil.make_archive(tmp_path / "a", packing, folder)
    whole = archive.read_bytes()
    for size in range(0, len(whole.rstrip(b"\0")) - 40, 128 if packing == "tar" else 40):
        archive.write_bytes(whole[:size])
        with pytest.raises(M2TSError, match="truncated or damaged"):
            rows_at(archive)


def test_archives_are_read_in_place(tmp_path):
    inner = write_files(tmp_path / "in", {"a.py": DOCUMENTED})
    with (
        zipfile.ZipFile(inner / "a.zip", "w") as archive,
        tarfile.open(inner / "a.tar", "w") as tar,
    ):
        archive.writestr("../out.py", DOCUMENTED)
        tar.add(inner / "a.py", "../out.py")
    before = set(tmp_path.rglob("*"))
    assert [len(rows_at(inner / name)) for name in ("a.zip", "a.tar")] == [1, 1]
    assert set(tmp_path.rglob("*")) == before


def test_a_checkout_minds_its_gitignore(tmp_path):
    names = ["lib/a.py", "lib/gen_a.py", "lib/gen_kept.py", "lib/out/b.py", "env/c.py", ".tox/d.py"]
    ignores = {".gitignore": "gen_*\nout/\n", "lib/.gitignore": "!gen_kept.py\n"}
    write_files(tmp_path, dict.fromkeys([*names, "env/pyvenv.cfg", ".git/HEAD"], PYTHON) | ignores)
    assert [row.file for row in rows_at(tmp_path)] == ["lib/a.py", "lib/gen_kept.py"]
    assert [row.file for row in rows_at(tmp_path / "lib")] == ["a.py", "gen_kept.py"]
    assert [row.file for row in rows_at(tmp_path / "lib/out")] == ["b.py"]


def test_large_and_generated_files_are_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_FILE_BYTES", 200)
    generated = f"# Generated by a tool. DO NOT EDIT.\n{DOCUMENTED}"
    large, made = rows_at(write_files(tmp_path, {"large.py": "x = 1\n" * 50, "made.py": generated}))
    assert (large.error, made.no_summary) == ("too large: over 200 bytes", "generated boilerplate")


def test_a_url_is_a_source(tmp_path):
    shutil.make_archive(
        tmp_path / "src", "zip", write_files(tmp_path / "src", {"a.py": DOCUMENTED})
    )
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            address = f"http://127.0.0.1:{server.server_port}"
            assert [row.summary for row in rows_at(f"{address}/src.zip?v=1")] == ["Gives two."]
            with pytest.raises(M2TSError, match=r"gone\.zip could not be downloaded.*404"):
                rows_at(f"{address}/gone.zip")
        finally:
            server.shutdown()


def test_only_a_package_marked_optional_may_be_missing(tmp_path):
    listing = write_files(tmp_path, {"packages.txt": "absent? javalang?"}) / "packages.txt"
    with open_source(str(listing), {}) as source:
        assert list(source.versions) == ["javalang"]
    listing.write_text("absent javalang")
    with pytest.raises(M2TSError, match="absent, which is not"), open_source(str(listing), {}):
        pass


def test_installed_packages_are_mined_with_their_versions(tmp_path):
    listing = write_files(tmp_path, {"packages.txt": "# one\njavalang\n"}) / "packages.txt"
    with open_source(str(listing), {}) as source:
        assert list(source.versions) == ["javalang"]
        assert "javalang/parser.py" in [entry.name for entry in source.entries]


@given(
    st.lists(
        st.lists(st.sampled_from([" ", "\t", "x", "DCNL", "DCSP", "DCTB", "DCQT", "DCQS"])),
        min_size=1,
    )
)
def test_pybs_escapes_are_undone(lines):
    def escape(literal):
        for mark, prefix in [("DCQS", "DCQS"), ("DCSP", "DCQS"), ("DCTB", "DCQS")]:
            literal = literal.replace(mark, prefix + mark)
        literal = literal.replace(" ", " DCSP ").replace("\t", " DCTB ")
        return literal.replace("DCQT", "DCQTDCQT").replace("DCNL", "DCQTDCNL")

    literals = [f"'{''.join(parts)}'" for parts in lines]
    escaped = " DCNL ".join(" DCSP " * depth + escape(text) for depth, text in enumerate(literals))
    assert unescape(escaped) == "\n".join(
        "    " * depth + text for depth, text in enumerate(literals)
    )


def test_extract_prints_a_row_for_each_function(tmp_path, capsys):
    write_files(tmp_path, {"A.java": "class A { void a() { } void b() { ( } }", "empty.py": ""})
    assert m2ts("extract", tmp_path / "A.java") == 0
    first, second = read_jsonl(capsys.readouterr().out)
    assert first == {
        "id": "A.java:1",
        "language": "java",
        "name": "a",
        "path": str(tmp_path / "A.java"),
        "line": 1,
        "code": "void a() { }",
        "summary": None,
        "error": None,
    }
    assert (second["id"], second["error"]) == ("A.java:1#2", "syntax error: line 1")
    assert m2ts("extract", tmp_path / "empty.py") == 0
    assert "no functions" in capsys.readouterr().err
    assert m2ts("extract", tmp_path / "gone") == 1
    assert "gone does not exist" in error_line(capsys)


@needs_shared
@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("jah", 16_428),
        ("pyb", 18_731),
        ("jal", 10_000),
        ("formats/codesearchnet", 201),
        ("formats/neuralcodesum-java", 200),
    ],
)
def test_the_sample_corpora_are_read_whole(name, count):
    rows = rows_at(SHARED / "data" / name)
    assert len(rows) == count
    assert sum(row.error is None for row in rows) >= 0.99 * count
