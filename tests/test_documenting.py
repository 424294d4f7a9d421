import ast
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import needs_java

from m2ts.documenting.insert import with_docs
from m2ts.documenting.patch import replace_file
from m2ts.errors import M2TSError
from m2ts.syntax.functions import find_functions
from m2ts.syntax.languages import GRAMMARS

AWKWARD = [
    '"',
    '"""',
    "'''",
    "\\",
    "\\u002a\\u002f",
    "\\N{",
    "*/",
    "/",
    "*",
    "@deprecated",
    "<b>",
    "é",
    "😀",
]
summaries = st.lists(st.sampled_from([*AWKWARD, " ", "\n", "\0", "word " * 9]), max_size=8).map(
    lambda parts: "".join(["x", *parts])
)
PYTHON = b'''\
class A:
    @property
    def one(self): return 1; pass  # stays

    def outer(self,
              x: "a:b" = lambda: 0):  # type: ignore
        # a comment
        async def inner(): \\
            yield
        def kept():
            """Mine."""
'''
JAVA = b"""\
class A {
    int n; A() { }
    // a comment
    @SuppressWarnings("x")
    <T> Runnable make() { return new Runnable() { public void run() { } }; }
}
"""


def document(source, language, summary="Does it."):
    count = len(find_functions(source, GRAMMARS[language]))
    return with_docs(source, language, dict.fromkeys(range(count), summary))


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        ("python", b"def f():\r\n\tpass", b'def f():\r\n\t"""Does it."""\r\n\tpass'),
        ("python", b"\xef\xbb\xbfdef f(): pass\n", b'\xef\xbb\xbfdef f():\n    """Does it."""\n    pass\n'),
        ("python", b"def f():  # \xe9\n\n  # a\n  pass\n", b'def f():  # \xe9\n  """Does it."""\n\n  # a\n  pass\n'),
        ("python", b'def f():\n  ""\n', b'def f():\n  ""\n'),
        ("python", b"def f():\n  # type: () -> int\n  # Why.\n  a\n", b'def f():\n  # type: () -> int\n  """Does it."""\n  # Why.\n  a\n'),
        ("python", b"def f():\n\n  # pylint: disable=x\n  a\n", b'def f():\n  # pylint: disable=x\n  """Does it."""\n  a\n'),
        ("python", b"def f():\n  # pylint: disable-next=x\n  a\n", b'def f():\n  """Does it."""\n  # pylint: disable-next=x\n  a\n'),
        ("python", b"def f():\n  class A: a\n", b'def f():\n  """Does it."""\n\n  class A: a\n'),
        ("java", b"class A {\r\n\t@B\r\n\tA() {}\r\n}", b"class A {\r\n\t/** Does it. */\r\n\t@B\r\n\tA() {}\r\n}"),
        ("java", b"class A { A() {} }", b"class A { /** Does it. */ A() {} }"),
        ("java", b"\xef\xbb\xbfvoid f() {}", b"\xef\xbb\xbf/** Does it. */\nvoid f() {}"),
        ("java", b"/** Mine. */\n// note\nvoid f() {}", b"/** Mine. */\n// note\nvoid f() {}"),
        ("java", b"/// Mine.\nvoid f() {}", b"/// Mine.\nvoid f() {}"),
        ("java", b"@B /** Mine. */ void f() {}", b"@B /** Mine. */ void f() {}"),
    ],
)  # fmt: skip
def test_only_the_documentation_is_added(language, before, after):
    assert document(before, language) == after
    assert document(after, language, "Another.") == after


@pytest.mark.parametrize(
    ("summary", "literal"),
    [('A "view".', '"""A "view"."""'), ("Ends in \\n.", 'r"""Ends in \\n."""')],
)
def test_a_docstring_has_no_needless_escapes(summary, literal):
    assert literal in document(b"def f():\n  a\n", "python", summary).decode()


@given(
    summaries,
    st.sampled_from([b"", b"# coding: latin-1\n# \xe9\n", "# é\n".encode()]),
    st.sampled_from([b"\n", b"\r\n"]),
)
def test_python_stays_the_same_program_whatever_the_summary(summary, start, newline):
    source = (start + PYTHON).replace(b"\n", newline)
    tree = ast.parse(document(source, "python", summary))
    for node in ast.walk(tree):
        if getattr(node, "name", None) in ("one", "outer", "inner"):
            assert ast.get_docstring(node).split() == summary.replace("\0", " ").split()
            del node.body[0]
    assert ast.dump(tree) == ast.dump(ast.parse(source))


@needs_java
def test_java_compiles_to_the_same_classes_whatever_the_summary(tmp_path):
    sources = []

    @settings(max_examples=50)
    @given(summaries)
    def collect(summary):
        sources.append(document(JAVA, "java", summary))

    def compiled(name, versions):
        (tmp_path / name).mkdir()
        files = [tmp_path / name / f"A{n}.java" for n in range(len(versions))]
        for number, (file, source) in enumerate(zip(files, versions, strict=True)):
            file.write_bytes(b"package p%d; %s" % (number, source))
        subprocess.run(
            ["javac", "-g:none", "-encoding", "ascii", "-d", tmp_path / name, *files], check=True
        )
        return [file.read_bytes() for file in sorted((tmp_path / name).rglob("*.class"))]

    collect()
    assert all(len([f for f in find_functions(s, GRAMMARS["java"]) if f.doc]) == 3 for s in sources)
    assert compiled("after", sources) == compiled("before", [JAVA] * len(sources))


def test_a_file_that_changed_meanwhile_is_left_and_a_link_stays_one(tmp_path):
    file, link = tmp_path / "a.py", tmp_path / "link.py"
    file.write_bytes(b"edited")
    link.symlink_to(file)
    with pytest.raises(M2TSError, match="changed"):
        replace_file(link, b"original", b"new")
    assert (file.read_bytes(), set(tmp_path.iterdir())) == (b"edited", {file, link})
    replace_file(link, b"edited", b"new")
    assert (file.read_bytes(), link.is_symlink()) == (b"new", True)
