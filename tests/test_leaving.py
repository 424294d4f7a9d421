"""Which functions `--write` leaves. In each case, those named `plain...` are the ones it documents."""

import os
import sys

import pytest
from support import write_files

from m2ts.commands.inputs import entries_at
from m2ts.documenting.reasons import Reason
from m2ts.documenting.selection import Selection
from m2ts.documenting.survey import survey
from m2ts.syntax.generated import is_generated

PLAIN = "def plain(): return 1\n"
BASE = 'class Base:\n  def load(self):\n    "Loads."\n'
SUB = "class Sub(Base):\n  def load(self): return 1\n  def plain(self): return 1\n"
JAVA_SUB = "{ public void load(int a) { } public void plain() { } }"


def verdicts(*paths):
    """Each undocumented function's name, with the reason to leave it or None."""
    for review in survey(Selection([str(path) for path in paths]), entries_at, public_only=False):
        yield from ((row.name, None) for row in review.wanted.values())
        yield from ((row.name, reason) for row, reason in review.left)


def assert_left_for(reason, folder):
    found = list(verdicts(folder))
    assert found == [
        (name, None if name.lower().startswith("plain") else reason) for name, _ in found
    ]
    assert reason in dict(found).values()


@pytest.mark.parametrize(
    ("reason", "source"),
    [
        (Reason.OVERRIDE, BASE + SUB),
        (Reason.OVERRIDE, BASE + "class Mid(Base[int], metaclass=M): x = 1\n" + SUB.replace("Base", "Mid")),
        (Reason.OVERRIDE, BASE + "class Mixin:\n  def load(self): return 1\n  def plain(self): return 1\nclass C(Mixin, Base): x = 1"),
        (Reason.OVERRIDE, "class Mixin:\n  def load(self): return super().load()"),
        (Reason.OVERRIDE, "class Bag(dict):\n  def get(self): return 1\n  def plain(self): return 1"),
        (Reason.OVERRIDE, "import json as j\nclass E(j.JSONEncoder):\n  def default(self): return 1\n  def plain(self): return 1"),
        (Reason.OVERRIDE, "from typing import override as o\nclass A:\n  @o\n  def load(self): return 1"),
        (Reason.SPECIAL, "class A:\n  def __init__(self): self.a = 1\n  def __len__(self): return 1"),
        (Reason.MAY_OVERRIDE, "from lib import Base\nclass Sub(Base):\n  def _load(self): return 1"),
        (Reason.MAY_OVERRIDE, "class Sub(make()):\n  if new:\n    def load(self): return 1"),
        (Reason.MAY_OVERRIDE, "import lib\nclass Mixin:\n  def load(self): return 1\nclass C(Mixin, lib.View): x = 1"),
        (Reason.MAY_OVERRIDE, "import cmd\nclass Shell(cmd.Cmd):\n  def do_quit(self): return 1"),
        (Reason.OVERLOAD, "import typing as t\n@t.overload\ndef f(a: int): ..."),
        (Reason.OVERLOAD, "from typing_extensions import overload as o\n@o\ndef f(): return 1"),
        (Reason.ACCESSOR, "class A:\n  @property\n  def plain(self): return 1\n  @plain.setter\n  def f(self, a): self.a = a"),
        (Reason.WRAPPER, "from functools import wraps as w\ndef plain(f):\n  @w(f)\n  def g(): return 1"),
        (Reason.WRAPPER, "def plain(f):\n  def g(): return f()\n  return g"),
        (Reason.DECORATED, "@app.get('/')\ndef home(): return 1"),
        (Reason.DECORATED, "from click import command as cache\n@cache()\ndef run(): return 1"),
        (Reason.READ, "def run(): return 1\nparser = Parser(description=run.__doc__)"),
        (Reason.READ, "import typer\ndef run(): return 1\ntyper.run(run)"),
        (Reason.READ, "def run(): return 1\napp.command()(run)"),
        (Reason.READ, "def run(): return 1\nparser.set_defaults(func=run)"),
        (Reason.READ, "def run(): return 1\nfor f in [run]: add(help=f.__doc__)"),
        (Reason.READ, "def run(): return 1\nCOMMANDS = {'run': run}"),
        (Reason.READ, "def run(): return getattr(run, '__doc__')"),
        (Reason.READ, "def run(): return 1\nprint(globals()[name].__doc__)"),
        (Reason.READ, "class A:\n  def all(self): return getmembers(self)\n  def usage(self, f): return getdoc(f)"),
        (Reason.READ, f"def run(): return vars(parse(run.__doc__))\n{PLAIN}"),
        (Reason.READ, "import fire\ndef run(): return 1\nfire.Fire()"),
        (Reason.READ, "class A:\n  def put(self, a): self.a = a\n  a = property(None, put)"),
        (Reason.READ, "class A:\n  def run(self): return 1\n  def plain(self): add_route(self.run)"),
        (Reason.READ, "class A:\n  def run(self): return 1\nadd_route(A().run)"),
        (Reason.COMPUTED, "def f():\n  'In {}.'.format(UNIT)\n  return 1"),
        (Reason.COMPUTED, "def f():\n  ('In %s.'\n   % UNIT)\n  return 1"),
        (Reason.COMPUTED, "def f():\n  textwrap.dedent('In feet.')\n  return 1"),
        (Reason.STUB, "def f(): ...\ndef g():\n  # Later.\n  pass"),
        (Reason.DIRECTIVE, "def f(a): return a  # type: (int) -> int\ndef g(): a(); b();  # noqa"),
        (Reason.DIRECTIVE, "def f(): return [\n  1]  # noqa\ndef plain():\n  return 1  # noqa"),
    ],
)  # fmt: skip
def test_python_functions_that_are_left(tmp_path, reason, source):
    assert_left_for(reason, write_files(tmp_path, {"a.py": source}))


@pytest.mark.parametrize(
    "source",
    [
        "import functools as f\n@f.lru_cache(2)\ndef g(): return 1",
        "from contextlib import contextmanager as c\n@c\ndef g(): yield",
        "import abc, typing\nclass A(abc.ABC, typing.Generic[T]):\n  @staticmethod\n  def f(): return 1",
        "class A(ValueError):\n  @property\n  def name(self): return show(self.name)",
        "class A(lib.Base):\n  def __own(self): return 1",
        "class A:\n  def name(self): return 1\nclass B:\n  def f(self): show(self.name)",
        "class A:\n  def f(self): return 1\nclass B(lib.Base, A): x = 1",
        "def total(rows):\n  total = sum(rows)\n  show(total)",
        "def size(a): return 1\nrows.sort(key=size)\nsizes = map(size, rows)",
        "def f():\n  print('In feet.')\nParser(description=__doc__)",
        "def f():\n  def g(): return 1\n  return g",
        "# coding: latin-1\ndef größe(): return 1".encode("latin-1"),
    ],
)  # fmt: skip
def test_ordinary_python_functions_are_documented(tmp_path, source):
    assert {reason for _, reason in verdicts(write_files(tmp_path, {"a.py": source}))} == {None}


@pytest.mark.parametrize(
    ("reason", "source"),
    [
        (Reason.OVERRIDE, "class A { public String toString() { } String plain() { } }"),
        (Reason.OVERRIDE, "class A { @java.lang.Override void load() { } }"),
        (Reason.OVERRIDE, f"interface I<T> {{ void load(T a); void plain(T a); }} class A implements I<X> {JAVA_SUB}"),
        (Reason.OVERRIDE, f"interface I {{ void load(int a); }} class B {JAVA_SUB} class A extends B implements I {{ }}"),
        (Reason.OVERRIDE, "class A implements Comparable<A> { public int compareTo(A a) { } public void plain() { } }"),
        (Reason.OVERRIDE, "class A { Object a = new Runnable() { public void run() { } }; }"),
        (Reason.OVERRIDE, "enum E { A { int size() { } }; abstract int size(); }"),
        (Reason.OVERRIDE, "record Plain(int size) { Plain { } public int size() { } int plain() { } }"),
        (Reason.MAY_OVERRIDE, "class Plain extends B { Plain() { } protected void f() { } private void plain() { } static void plainToo() { } }"),
        (Reason.MAY_OVERRIDE, "class A implements I { public void f() { } void plain() { } }"),
        (Reason.MAY_OVERRIDE, "interface A extends I { default void f() { } }"),
        (Reason.MAY_OVERRIDE, "class A { Object a = new Task<>() { void f() { } }; }"),
        (Reason.GENERATED, 'class A { @Generated("x") class B { void f() { } } void plain() { } }'),
        (Reason.DIRECTIVE, "class A {\n//noinspection unused\nvoid f() { }\n// A note.\nvoid plain() { } }"),
    ],
)  # fmt: skip
def test_java_methods_that_are_left(tmp_path, reason, source):
    assert_left_for(reason, write_files(tmp_path, {"A.java": source}))


@pytest.mark.parametrize(
    ("reason", "files"),
    [
        (Reason.OVERRIDE, {"z.py": BASE, "a.py": f"from z import Base\n{SUB}"}),
        (Reason.OVERRIDE, {"p/z.py": BASE, "p/q/a.py": f"from ..z import *\n{SUB}"}),
        (Reason.OVERRIDE, {"src/p/__init__.py": "from .z import Base as B", "src/p/z.py": BASE, "a.py": "import p\n" + SUB.replace("Base", "p.B")}),
        (Reason.MAY_OVERRIDE, {"z.py": "class Base: x = 1", "a.py": "from lib import Base\nclass A(Base):\n  def f(self): return 1"}),
        (Reason.MAY_OVERRIDE, {"z.py": "from a import B", "a.py": "from z import B\nclass A(B):\n  def f(self): return 1"}),
        (Reason.READ, {"a.py": "def run(): return 1\n" + PLAIN, "z.py": "from a import run as r\nprint(r.__doc__)"}),
        (Reason.READ, {"a.py": "def run(): return 1", "z.py": "import a\nprint(getattr(a, name).__doc__)"}),
        (Reason.OVERRIDE, {"q/Z.java": "package q; class Z { interface I { void load(int a); } }", "A.java": f"import q.*; class A implements Z.I {JAVA_SUB}"}),
        (Reason.MAY_OVERRIDE, {"Z.java": "class Z { }", "A.java": "import lib.Z; class A extends Z { void f() { } }"}),
    ],
)  # fmt: skip
def test_names_are_followed_to_other_files(tmp_path, reason, files):
    assert_left_for(reason, write_files(tmp_path, files))


def test_a_file_is_judged_with_the_rest_of_its_package(tmp_path):
    module = f"from shop import Base\n{SUB}def run(): return 1"
    files = {"__init__.py": BASE, "a.py": module, "cli.py": "from .a import run\nhelp(run)"}
    assert dict(verdicts(write_files(tmp_path / "shop", files) / "a.py")) == {
        "plain": None,
        "load": Reason.OVERRIDE,
        "run": Reason.READ,
    }


@pytest.mark.parametrize(
    ("file", "marks"),
    [
        ("env/bin/tool.py", {"env/pyvenv.cfg": ""}),
        ("env/share/tool.py", {"env/conda-meta/history": ""}),
        ("lib/tool.py", {"pyvenv.cfg": "", "pyproject.toml": ""}),
        (".tox/py3/tool.py", {}),
        ("usr/lib/python3/dist-packages/tool.py", {}),
        ("Lib/site-packages/tool/a.py", {}),
        ("lib/python3.12/json/a.py", {"lib/python3.12/os.py": ""}),
        ("deps/yaml/a.py", {"deps/PyYAML-6.0.dist-info/RECORD": "yaml/a.py,,\n"}),
        ("six.py", {"six-1.0-py3.11.egg-info/top_level.txt": "six\n"}),
    ],
)
def test_installed_packages_are_left_however_they_are_reached(tmp_path, file, marks):
    own = {"app/a.py": PLAIN, "app.egg-info/top_level.txt": "app\n"}
    write_files(tmp_path, {file: "def f(): return 1"} | marks | own)
    assert list(verdicts(tmp_path / file)) == [("f", Reason.INSTALLED)]
    assert [name for name, reason in verdicts(tmp_path) if not reason] == ["plain"]


def test_links_out_of_the_tree_and_hard_links_are_left(tmp_path):
    names = ("out/a.py", "tree/hard.py", "tree/own.py")
    tree = write_files(tmp_path, dict.fromkeys(names, PLAIN) | {"tree/.git": ""}) / "tree"
    (tree / "file.py").symlink_to("../out/a.py")
    (tree / "folder").symlink_to("../out")
    (tree / "inner.py").symlink_to("own.py")
    (tmp_path / "twin.py").hardlink_to(tree / "hard.py")
    assert [reason for _, reason in verdicts(tree)] == [Reason.LINKED_OUT, Reason.HARD_LINKED, None]
    for link in ("file.py", "folder", "folder/a.py"):
        assert list(verdicts(tree / link)) == [("plain", Reason.LINKED_OUT)]
    (tmp_path / "shortcut").symlink_to(tree)
    assert list(verdicts(tmp_path / "shortcut/own.py")) == [("plain", None)]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_text_costs_no_other_file(tmp_path):
    write_files(tmp_path, {"a.py": PLAIN, os.fsdecode(b"\xff.py"): "def f(): return 1"})
    assert_left_for(Reason.ODD_NAME, tmp_path)


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ("# Generated by Django 5.0 on 2024-01-01", True),
        ("// Code generated by sqlc. DO NOT EDIT.", True),
        ('"""Generated protocol buffer code."""', True),
        ("#!/usr/bin/env python\n# generated by datamodel-codegen:", True),
        ("# Form implementation generated from reading ui file 'main.ui'", True),
        ("/**\n * Autogenerated by Thrift Compiler\n */", True),
        ("// Licence.\n" * 400 + "// This file was mechanically generated: Do not edit!", True),
        ("# @generated by a script", True),
        ('"""Reads the reports that are\ngenerated by the scanner."""', False),
        ("/* DO NOT ALTER OR REMOVE COPYRIGHT NOTICES. */", False),
        ("class A {\n// TODO Auto-generated method stub\n// Generated from the seed.", False),
    ],
    ids=lambda value: str(value)[:30],
)
def test_generated_files_are_known_by_their_heads(head, expected):
    assert is_generated(f"{head}\n".encode()) == expected
