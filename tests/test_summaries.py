# ruff: noqa: RUF001 (the look-alike punctuation is meant)

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SHARED, m2ts, needs_shared, read_jsonl

from m2ts.corpus.summaries import summary_of
from m2ts.syntax.functions import find_functions
from m2ts.syntax.languages import GRAMMARS


@pytest.mark.parametrize(
    ("language", "doc", "summary"),
    [
        ("java", "/**\n * Opens the\n * gate. Then waits.\n */", "Opens the gate."),
        ("java", "/** Rounds, e.g. up, i.e. away from 0.5. More. */", "Rounds, e.g. up, i.e. away from 0.5."),
        ("java", "/** Wraps a {@code List<B>} in <i>a</i> {@link a.Box#of(int, int) box}. */", "Wraps a List<B> in a box."),
        ("java", "/** Calls {@link #stop()} if a &lt; b &amp;&amp; c. */", "Calls stop() if a < b && c."),
        ("java", "/** <p>Sorts<br>items<p>Slowly */", "Sorts items"),
        ("java", "/** Frees it\n * @param x what. */", "Frees it"),
        ("java", "/** {@return the {@code {1}} set} More. */", "Returns the {1} set."),
        ("java", "/** Reads cats, dogs, etc. from disk. More. */", "Reads cats, dogs, etc. from disk."),
        ("python", "Make a :class:`~a.b.Box` of ``x*y`` *now* [1]_.\n\nMore.", "Make a Box of x*y now."),
        ("python", "\n    See `the guide <https://example.org>`_\n    :param x: it\n", "See the guide"),
        ("python", "Pass *args and **kwargs on\nArgs:\n  x: it", "Pass *args and **kwargs on"),
        ("python", "Todo items that are due.", "Todo items that are due."),
    ],
)  # fmt: skip
def test_the_first_sentence_as_text(language, doc, summary):
    assert summary_of(doc, language) == (summary, None)


@pytest.mark.parametrize(
    ("doc", "reason"),
    [
        (None, "no doc comment"),
        ("/** @return it */", "empty summary"),
        ("/** {@inheritDoc} */", "inherited doc"),
        ("/** Missing Method Documentation */", "TODO stub"),
        ("/** {@inheritDoc List} */", "inherited doc"),
        ("/// {@inheritDoc}", "inherited doc"),
        ("/** {@summary} Not this. */", "empty summary"),
        ("/** Copyright (c) 2031 Acme. */", "licence"),
        ("/** TODO: write this */", "TODO stub"),
        ("/** if (open) { close(); } */", "commented-out code"),
        ("/** int old = total + 1; */", "commented-out code"),
        ("/** Auto-generated method stub */", "generated boilerplate"),
        ("/** <!-- begin-user-doc -->\n * @generated */", "generated boilerplate"),
    ],
)
def test_what_is_no_summary(doc, reason):
    assert summary_of(doc, "java") == (None, reason)


WORDS = st.lists(st.sampled_from(["reads", "the", "x1", "e.g.", "file"]), min_size=1, max_size=8)


@given(WORDS, st.data())
def test_markup_and_line_breaks_change_nothing(words, data):
    styles = {
        "java": (["%s", "<b>%s</b>", "{@code %s}", "{@link A#b %s}"], "/** %s */", "\n * "),
        "python": (["%s", "``%s``", ":func:`%s`", "**%s**"], "%s", "\n    "),
    }
    for language, (marks, frame, line_break) in styles.items():
        marked = "".join(
            data.draw(st.sampled_from(marks)) % word + data.draw(st.sampled_from([" ", line_break]))
            for word in words
        )
        expected = " ".join([*words, "end."])
        assert summary_of(frame % f"{marked}end. Not this.", language) == (expected, None)


@given(
    st.text("{}@<>/*`:. \nacode&#;()[]-_A?。\\"),
    st.sampled_from(["", "///"]),
    st.sampled_from(["java", "python"]),
)
def test_any_doc_gives_one_tidy_line_or_a_reason(doc, start, language):
    summary, reason = summary_of(start + doc, language)
    assert (summary is None) != (reason is None)
    assert summary is None or summary == " ".join(summary.split())


@pytest.mark.parametrize(
    ("first", "rest"),
    [
        ("Gives the avg. speed, incl. stops.", " More."),
        ("Max. Speed of a car, in desc. order.", " More."),
        ("Finds the max.", " Ties go to the first."),
        ("Clips to min. 3 and max. (exclusive) 9.", " More."),
        ("Counts the no. of lanes, N.B. Not ramps.", " More."),
        ("Answers yes or no.", " null means neither."),
        ("Draws i.i.d. samples s.t. all differ.", " More."),
        ("Formats in U.S. English.", " More."),
        ("Ships to the U.S.", " The rest is refused."),
        ("Follows Fig. 2 of Lee et al. (2004).", " More."),
        ("Shuffles as Donald E. Knuth does.", " More."),
        ("Sorts as C. A. R. Hoare did.", " More."),
        ("Inverts matrix A.", " Singular ones fail."),
        ("Computes n! for small n.", " More."),
        ("Is it open?", " Ask first."),
        ("Splits at each . in a name.", " More."),
        ("Rounds (see below. It matters) to even.", " More."),
        ('Prints "Done."', " Then exits."),
        ("1. Opens the door.", " 2. Walks in."),
        ("Sets the size.", " size must be even."),
        ("打开文件。", "失败时抛出异常。"),
        ("打开文件.", "失败时抛出异常."),
        ("準備はできたか？", "できたら真を返す。"),
        ("「完了。」と表示する。", "その後に終了する。"),
        ("３．５倍にする．", "丸めない．"),
        ("फ़ाइल खोलता है।", " फिर पढ़ता है।"),
    ],
)
def test_where_a_sentence_ends(first, rest):
    assert summary_of(first + rest, "python") == (first, None)
    assert summary_of(f"/** {first}{rest} */", "java") == (first, None)


def test_a_line_break_puts_no_space_into_chinese():
    assert summary_of("打开\n    文件。", "python") == ("打开文件。", None)


@pytest.mark.parametrize(
    "above",
    [
        "trim(text)\n",
        "trim(text, chars=(' ',),\n     side=None) -> (str,\n  int)\n\n",
        "S.trim([chars]) -> str\nS.trim(n) -> str\n\n",
        "trim($self, /)\n--\n\n",
        "``out = trim(text)``\n\n",
        "trim(text) -> str.  ",
        "trim(text) -- ",
        "trim(text) -> str, ",
        "Description\n===========\n\n",
        "======\ntrim()\n======\n",
        "## Overview\n",
        "Summary:\n    ",
        ":summary: ",
        "@brief ",
        "**Summary**\n\n",
        "Call signature::\n\n    trim(text)\n\n",
        "def trim(text) -> str\n\n",
        ".. versionadded:: 2.0\n   With sides.\n\n",
        "trim(text)\n\nPurpose\n-------\n",
    ],
)
def test_what_stands_above_a_docstrings_summary(above):
    summary = "Cut the spaces off a text."
    assert summary_of(f"\n{above}{summary} More.", "python") == (summary, None)


@pytest.mark.parametrize(
    ("docstring", "summary"),
    [
        ("trim() cuts spaces.", "trim() cuts spaces."),
        ("Cut the spaces off\n------------------\nMore.", "Cut the spaces off"),
        ("Cut spaces\nSee Also\n--------\nstrip", "Cut spaces"),
        ("Cut spaces\nReturns: the rest", "Cut spaces"),
        ("Cut spaces from this\ninput:\n\n  a b", "Cut spaces from this input:"),
        ("Summary statistics of a column.", "Summary statistics of a column."),
        ("Parameters\n----------\nText to cut.", None),
        ("trim(text) -> str", None),
    ],
)
def test_what_only_looks_like_that(docstring, summary):
    assert summary_of(docstring, "python")[0] == summary


@pytest.mark.parametrize(
    ("doc", "summary"),
    [
        ("/** {@summary Locks it. Firmly} Then waits. */", "Locks it. Firmly"),
        ("/** {@return whether it is {@code null}.} More. */", "Returns whether it is null."),
        ("/** <p>{@summary Locks it} and waits. */", "Locks it"),
        ("/** {@return the max} More. */", "Returns the max."),
        ("/** Reads a {@code @param} tag. */", "Reads a @param tag."),
        ('/** Makes a {@index "spin lock" busy}. */', "Makes a spin lock."),
        ("/** Use it so: {@snippet : go(); } */", "Use it so:"),
        ("/** <h2>Locking</h2> Locks it. */", "Locks it."),
        ("/** Description: Opens a caf\\u00e9. */", "Opens a café."),
        ("/*********\n * Locks the door.\n *********/", "Locks the door."),
        ("/***** Close socket *****/", "Close socket"),
        ("/// Joins `Map<A, *B*>` and ``a`b``.", "Joins Map<A, *B*> and a`b."),
        ("/// Is **very _much_ so** for a_b_c, \\*not\\* 2 * 3.", "Is very much so for a_b_c, *not* 2 * 3."),
        ("/// Calls [#stop(int)], [a.Box], [this][Box#of] and [`Lid`].", "Calls stop(int), a.Box, this and Lid."),
        ("/// Sets a[i] in [0, 1], by [it](http://a.b/c_(d)) or <http://e.f>.", "Sets a[i] in [0, 1], by it or http://e.f."),
        ("/// # Locking\n///\n/// Locks <b>it</b>\n/// * now", "Locks it"),
        ("/// *Locks* {@code _it_}\n/// ```\n/// lock();\n/// ```", "Locks _it_"),
        ("/// {@return the `last` one}\n/// @see #first", "Returns the last one."),
    ],
)  # fmt: skip
def test_javadoc_tags_and_markdown(doc, summary):
    assert summary_of(doc, "java") == (summary, None)


def doc_of(above):
    source = f"class A {{\n  int size;{above}\n  void go() {{ }}\n}}"
    [method] = find_functions(source.encode(), GRAMMARS["java"])
    return method.doc


@pytest.mark.parametrize(
    "banner",
    [
        "/******** Drawing ********/",
        "/** ==== Life cycle ==== */",
        "/**********************/",
        "/*********\n * Event handling methods\n *********/",
        "/** Getters and setters. */",
        "/*********\n * EVENT HANDLING\n *********/",
        "/// ---- Drawing ----",
        "////////////\n/// Private helpers\n////////////",
    ],
)
def test_a_banner_is_no_documentation(banner):
    assert doc_of(f"\n{banner}\n") is None
    # Right above a method it might be, so nothing may be written between them.
    assert summary_of(doc_of(f"\n{banner}"), "java") == (None, "banner")


@pytest.mark.parametrize(
    ("above", "doc"),
    [
        ("\n/// Stale.\n\n/// Goes\n/// on.", "/// Goes\n/// on."),
        ("\n/// Stale.\n// note\n/// Goes.\n// note", "/// Goes."),
        ("\n/** Stale. */\n/// Goes.", "/// Goes."),
        ("\n/// Stale.\n/** Goes. */\n", "/** Goes. */"),
        ("\n@Pure\n/// Goes\n/// on.\npublic", "/// Goes\n/// on."),
        ("\n/** Goes. */\n/***** Moving *****/\n", "/** Goes. */"),
        (" /// in metres", None),
        ("\n//// go(1);", None),
        ("\n/// usr/bin/env jbang", None),
    ],
)
def test_the_nearest_doc_comment_counts(above, doc):
    assert doc_of(above) == doc


@needs_shared
def test_the_sample_cases(capsys):
    with (SHARED / "cases/expected.tsv").open(encoding="utf-8") as table:
        cases = list(csv.DictReader(table, delimiter="\t"))
    for case in (case for case in cases if case["check"] in ("summaries", "parses")):
        assert m2ts("extract", SHARED / "cases" / case["files"]) == 0
        rows = read_jsonl(capsys.readouterr().out)
        assert {row["error"] for row in rows} == {None}
        if case["check"] == "summaries":
            assert " | ".join(row["summary"] or "-" for row in rows) == case["expected"]
