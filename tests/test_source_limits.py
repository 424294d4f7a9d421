"""Source that can crash or stall tree-sitter."""

import pytest

from m2ts.syntax import limits, python_layout
from m2ts.syntax.functions import MAX_NESTING, find_functions, only_function
from m2ts.syntax.languages import GRAMMARS
from m2ts.syntax.tree import ParseError
from m2ts.syntax.treesitter_trees import treesitter_tree

JAVA, PYTHON = GRAMMARS["java"], GRAMMARS["python"]


def outcomes(source, grammar):
    return [
        (f.name, f.error and f.error.split(":")[0])
        for f in find_functions(source.encode(), grammar)
    ]


def staircase(line, step, levels):
    lines = [step * level + line for level in range(1, levels)]
    return "\n".join(["def stairs():", *lines, step * levels + "print('top')\n"])


@pytest.mark.parametrize("step", [" ", "\t", "\N{NO-BREAK SPACE}", " \\\n"])
@pytest.mark.parametrize("line", ["while up:", "def landing():"])
def test_blocks_too_deep_for_the_scanner_are_refused_alone(line, step):
    code = staircase(line, step, 520)
    found = outcomes(f"def before(): pass\n{code}def after(): pass\n", PYTHON)
    assert (found[0], found[-1]) == (("before", None), ("after", None))
    assert found[1][1] is not None
    assert only_function(code, PYTHON).error.startswith("too deep")
    with pytest.raises(ParseError):
        treesitter_tree(code, PYTHON)


def test_the_deepest_blocks_that_python_allows_are_read():
    assert outcomes(staircase("while up:", "    ", 99), PYTHON) == [("stairs", None)]


def test_functions_nested_past_the_limit_are_refused():
    found = outcomes(staircase("def landing():", " ", MAX_NESTING + 2), PYTHON)
    assert [error for _, error in found] == [None] * MAX_NESTING + ["too deep"] * 2


@pytest.mark.parametrize("note", ["  # old()\n", '  # it\'s\r\n# "old"\r\n', "  #\n    #\n"])
def test_a_long_run_of_comments_is_read(note):
    code = f"def busy():\n  start()\n{note * 30_000}  stop()"
    assert only_function(code, PYTHON).code == "def busy():\n  start()\n  stop()"
    assert treesitter_tree(code, PYTHON).labels[-2] == "identifier stop"


def test_shortening_runs_of_comments_changes_no_function(monkeypatch):
    notes = "".join(f"{' ' * width}# note\n\n" * 60 for width in (8, 12, 8, 4, 6, 0, 4))
    source = (
        f"class A:\n    def f():\n        g()\n{notes}    def g():\n        h('''\n{notes}''')\n"
    )
    shortened = find_functions(source.encode(), PYTHON)
    monkeypatch.setattr(python_layout, "LONG_RUN", len(source))
    assert shortened == find_functions(source.encode(), PYTHON)


def test_each_of_many_broken_annotated_methods_is_reported_on_its_own_line():
    methods = "".join(f"  @Override int m{n}() {{ return {n} }}\n" for n in range(3000))
    found = find_functions(f"class Many {{\n{methods}}}".encode(), JAVA)
    assert [f.error for f in found] == [f"syntax error: line {n + 2}" for n in range(3000)]


@pytest.mark.parametrize(
    "body",
    ["Box" + ".Lid" * 50_000, "List<" * 50_000, "a & f(" * 50_000],
    ids=["names", "type arguments", "calls"],
)
def test_a_long_broken_chain_is_refused_alone(body):
    source = f"class A {{\n  void long_() {{\n    x = {body}\n  }}\n  void short_() {{ }}\n}}"
    assert outcomes(source, JAVA) == [("long_", "too deep"), ("short_", None)]


def test_brackets_in_a_literal_are_not_open():
    assert outcomes(f'String frowns() {{ return "{":( <a" * 2000}"; }}', JAVA) == [("frowns", None)]


def test_a_parse_that_stalls_is_refused_alone(monkeypatch):
    monkeypatch.setattr(limits, "GRACE_SECONDS", -60)
    source = "def slow():\n" + "  step()\n" * limits.CHUNK_BYTES + "def quick(): pass\n"
    assert outcomes(source, PYTHON) == [("slow", "too slow"), ("quick", None)]
