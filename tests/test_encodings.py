import ast

import pytest

from m2ts.syntax.functions import find_functions, only_function
from m2ts.syntax.languages import GRAMMARS

PYTHON = GRAMMARS["python"]
MODULE = '''{top}
TITLE = "{word}"
@tag("{word}")
def {word}(a="{word}"):
    """{word}"""
    return "{word}"
def short(a="{word}"):return a.{word}
'''


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "top", "word"),
    [
        ("latin-1", "# -*- coding: iso-latin-1-unix -*-", "café"),
        ("cp1252", "# Zoë wrote this\n# vim: set fileencoding=cp1252 :", "œuvre"),
        ("koi8-r", "#!/usr/bin/python\n# coding=koi8-r", "слово"),
        ("shift_jis", "# coding: sjis", "予定表"),  # its last byte is a backslash
        ("big5", "# coding: big5", "成功"),
        ("gb18030", "# coding: gb18030", "größe"),
        ("iso2022_jp", "# coding: iso2022_jp", "日本語"),
    ],
)
def test_a_coding_line_is_obeyed_and_offsets_stay_in_the_file(encoding, top, word, newline):
    text = MODULE.format(top=top, word=word).replace("\n", newline)
    source = text.encode(encoding)
    found, twins = find_functions(source, PYTHON), ast.parse(text).body[1:]
    assert [(f.name, f.doc, f.line) for f in found] == [
        (twin.name, ast.get_docstring(twin), twin.lineno) for twin in twins
    ]
    short = found[1]
    assert source[short.start : short.header_end].decode(encoding) == f'def short(a="{word}"):'
    assert source[short.body : short.end].decode(encoding) == f"return a.{word}"
    assert source[found[0].body :].startswith(b'"""')


@pytest.mark.parametrize(
    "top",
    [
        *(f"# coding: {name}" for name in "utf8 ascii klingon utf-16 cp037 rot13 hex idna".split()),
        "\ufeff# coding: latin-1",
        "\n\n# coding: latin-1",
        "import os\n# coding: latin-1",
    ],
)
def test_a_coding_line_that_python_would_not_obey_leaves_utf8(top):
    first, _ = find_functions(MODULE.format(top=top, word="café").encode(), PYTHON)
    assert (first.name, first.doc, first.error) == ("café", "café", None)


def test_a_row_is_text_already():
    assert only_function("# coding: latin-1\ndef café(): pass", PYTHON).name == "café"
