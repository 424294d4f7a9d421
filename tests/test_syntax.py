import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SHARED, m2ts, needs_shared, read_jsonl

from m2ts.syntax.functions import find_functions, only_function
from m2ts.syntax.languages import GRAMMARS
from m2ts.syntax.limits import MAX_DEPTH
from m2ts.syntax.params import ParseParams
from m2ts.syntax.parsers import parse_tree
from m2ts.syntax.subtokens import split_identifier, subtokens
from m2ts.syntax.tree import ParseError


def functions(source, language):
    return find_functions(
        source if isinstance(source, bytes) else source.encode(), GRAMMARS[language]
    )


def tree(code, language="java", parser="tree-sitter"):
    return parse_tree(code, language, ParseParams(java_parser=parser))


@pytest.mark.parametrize(
    ("language", "source", "names"),
    [
        ("java", "record Point(int x) { Point { check(x); } int twice() { return 2 * x; } }", "Point twice"),
        ("java", "interface Job { void run(); default void stop() { } }", "stop"),
        ("java", "class A { int f(Object o) { return switch (o) { case Geo.Dot(int x) when x > 0 -> x; default -> 0; }; } }", "f"),
        ("java", 'String page() { return """\n  <p>\n  """; }', "page"),
        ("java", "public Cart(int size) { this.size = size; }", "Cart"),
        ("java", "int low ( int n ) { n = n > > > _NUM ; return n > > _NUM ; }", "low"),
        ("java", "class A { char \\u0067et() { return '\\u0041'; } }", "get"),
        ("java", "class A { void log(String @Nullable ... parts) { } }", "log"),
        ("java", "void go() { new Thread() { public void run() { } }.start(); }", "go run"),
        ("java", b"\xef\xbb\xbfclass A {\r  void a() { } // one\r  void b() { }\r}", "a b"),
        ("java", b"class A { int gr\xf6sse() { return 1; } }", "gr\ufffdsse"),
        ("python", "def shout(x):\n    print >>out, `x`, 017L\n    exec compile(x) in env\n", "shout"),
        ("python", "def post(async=True, await=1):\n    return async\n", "post"),
        ("python", "def pick[T: (int, str) = int, *Ts = *tuple[int]](x: T):\n    return x\n", "pick"),
        ("python", "class A:\n\t@cache\n\tasync def größe(self):\n\t\tdef inner(): pass\n", "größe inner"),
        ("python", "def f():\n    return (a.\nb)\n", "f"),
        ("java", "int\u00a0pasted() { return\u00a01; }", "pasted"),
        ("python", "def f():\n    a() \\\n    # one\n    b() \\\n    # two\n", "f"),
        ("python", "def f():\n    'Doc.' \\\n; a()\n", "f"),
        ("python", "", ""),
    ],
)  # fmt: skip
def test_valid_forms_are_found_and_parse_again(language, source, names):
    found = functions(source, language)
    assert [(f.name, f.error) for f in found] == [(name, None) for name in names.split()]
    assert all(len(tree(f.code, language).types) > 1 for f in found)


@pytest.mark.parametrize(
    "damage", ["return 1 + ;", "if (x) { return 1;", "call(a, ;", 'say("hi);', "} }"]
)
def test_a_broken_java_method_costs_no_other(damage):
    method = "  /** Does {0}. */\n  int {0}(int x) {{\n    {1}\n  }}\n"
    bodies = {"first": "return x;", "torn": damage, "third": "return x;", "last": "return x;"}
    source = "class A {\n" + "".join(method.format(*item) for item in bodies.items()) + "}\n"
    sound = {f.name: f.doc for f in functions(source, "java") if not f.error}
    assert sound.items() >= {n: f"/** Does {n}. */" for n in ("first", "third", "last")}.items()
    assert "torn" in [f.name for f in functions(source, "java")]


@pytest.mark.parametrize(
    "damage", ["return 1 +", "call(a,", "x = [1, {", "if x\n            y", "'open"]
)
def test_a_broken_python_function_costs_no_other(damage):
    bodies = {"first": "return x", "torn": damage, "third": "return x", "last": "return x"}
    source = "class A:\n" + "".join(f"    def {n}(x):\n        {b}\n\n" for n, b in bodies.items())
    found = [(f.name, f.error is None) for f in functions(source, "python")]
    assert found == [(name, name != "torn") for name in bodies]


@pytest.mark.parametrize(
    ("language", "source", "cause"),
    [
        ("python", "def flat(x):\nreturn x\n", "no indented body"),
        ("python", "def add one x return x + 1", "lost punctuation"),
        ("java", "void add one ( int the count ) { }", "syntax error"),
        ("python", "def f(): pass".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_invalid_code_is_refused_with_its_cause(language, source, cause):
    [function] = functions(source, language)
    assert cause in function.error


def test_no_comment_or_docstring_reaches_the_model():
    python = '''
    @wraps(f)  # SECRET
    def outer(a,  # SECRET
              b="# kept"):
        r"""SECRET""" "SECRET"
        class Inner:
            ("SECRET"  # SECRET
            )
        def stub(): 'SECRET'; return 1
        "SECRET"
        return a
'''
    java = '@A /** SECRET */ int f(/*SECRET*/) { // SECRET\n return/* SECRET\n */g("// kept"); }'
    for source, language in [(python, "python"), (java, "java")]:
        for function in (functions(source, language)[0], only_function(source, GRAMMARS[language])):
            seen = " ".join(subtokens(function.code) + tree(function.code, language).labels)
            assert "secret" not in seen.lower()
            assert "kept" in seen


def test_a_corpus_row_is_one_function():
    assert only_function("abstract int size();", GRAMMARS["java"]).name == "size"
    assert (
        only_function("void a() {} void b() {}", GRAMMARS["java"]).error == "more than one function"
    )
    assert only_function("// void a() {}", GRAMMARS["java"]).error == "not a function"


@pytest.mark.parametrize("parser", ["tree-sitter", "javalang"])
class TestJavaTrees:
    def test_operators_are_in_the_labels(self, parser):
        forms = ["a + b", "a - b", "-a", "!a", "a += b", "a -= b", "a++", "a--", "-(a + b)"]
        labels = {tuple(tree(f"void f() {{ g({form}); }}", parser=parser).labels) for form in forms}
        assert len(labels) == len(forms)

    def test_a_call_on_a_cast_is_a_node(self, parser):
        labels = tree("void f(Object o) { ((Door) o).slam(); }", parser=parser).labels
        assert any("slam" in label for label in labels)

    def test_a_tree_is_whole_and_its_parents_come_first(self, parser):
        parents = tree("int f() { return " + " + ".join("a" * 700) + "; }", parser=parser).parents
        assert len(parents) > 1400
        assert all(0 <= parent < node for node, parent in enumerate(parents) if node)

    def test_a_node_has_its_type_value_and_span_apart(self, parser):
        code = 'void f() {\n  g("é", total);\n}'
        found = tree(code, parser=parser)
        assert (found.types[-1], found.values[-1]) in [
            ("identifier", "total"),
            ("MemberReference", "total"),
        ]
        end = found.ends[-1] if parser == "tree-sitter" else found.starts[-1] + 5
        assert code.encode()[found.starts[-1] : end] == b"total"


def test_a_lone_node_is_no_tree():
    with pytest.raises(ParseError, match="fewer than two nodes"):
        tree("private Lonely() { }", parser="javalang")


def test_a_function_past_the_depth_limit_is_refused_alone():
    nest = "(" * MAX_DEPTH + "1" + ")" * MAX_DEPTH
    deep, fine = functions(f"def deep():\n    return {nest}\ndef fine():\n    pass\n", "python")
    assert (deep.error[:8], fine.error) == ("too deep", None)


@pytest.mark.parametrize(
    ("token", "parts"),
    [
        ("parseHTTPReply2", "parse http reply 2"),
        ("__max_SIZE__", "max size"),
        ("größeÄndern", "größe ändern"),
        ("名前Field", "名前 field"),
        ("_", "_"),
        ("==", "=="),
    ],
)
def test_identifiers_split(token, parts):
    assert split_identifier(token) == tuple(parts.split())


@given(st.lists(st.from_regex(r"[a-zé]{2,6}", fullmatch=True), min_size=1, max_size=5))
def test_every_naming_style_gives_the_same_subtokens(words):
    snake, pascal = "_".join(words), "".join(map(str.capitalize, words))
    for name in (snake, snake.upper(), pascal, words[0] + pascal[len(words[0]) :]):
        assert split_identifier(name) == tuple(words)


@given(st.text(st.characters(max_codepoint=0x12F, categories=["L", "Nd", "P", "Sm", "Zs"])))
def test_subtokens_lose_only_case_spaces_and_underscores(text):
    assert "".join(subtokens(text)).replace("_", "") == "".join(text.lower().split()).replace(
        "_", ""
    )


@needs_shared
def test_the_sample_inputs(capsys):
    with (SHARED / "inputs/expected.tsv").open(encoding="utf-8") as table:
        for case in csv.DictReader(table, delimiter="\t"):
            status = m2ts("extract", SHARED / "inputs" / case["file"])
            rows = [row for row in read_jsonl(capsys.readouterr().out) if not row["error"]]
            assert (",".join(row["name"] for row in rows) or "-") == case["functions"]
            assert status == ("refuse" in case["note"])
            assert not any("LEAKMARK" in row["code"] for row in rows)
