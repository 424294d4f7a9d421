import pytest
from hypothesis import given
from hypothesis import strategies as st

from m2ts.corpus.summaries import summary_of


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


@given(st.text("{}@<>/*`:. \nacode&#;"), st.sampled_from(["java", "python"]))
def test_any_doc_gives_one_tidy_line_or_a_reason(doc, language):
    summary, reason = summary_of(doc, language)
    assert (summary is None) != (reason is None)
    assert summary is None or summary == " ".join(summary.split())
