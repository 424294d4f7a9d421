import pytest

from m2ts.decoding.prose import without_repeats


@pytest.mark.parametrize(
    "words",
    [
        "returns a list of list of strings",
        "a list of a list of a list of numbers",
        "a pointer to a pointer to the parent of the parent of a node",
        "the parent ' s parent ' s name",
        "a tuple ( int , int , int )",
        "casts to a long long",
        "tries again and again .",
        "returns the file and the file name",
    ],
)
def test_a_repeat_that_means_something_stays(words):
    assert without_repeats(words.split()) == words.split()


@pytest.mark.parametrize(
    ("words", "kept"),
    [
        ("returns the the name name", "returns the name"),
        ("sets the name and the name .", "sets the name ."),
        ("adds it to a list . adds it to a list .", "adds it to a list ."),
        ("the value of " * 9 + "it", "the value of " * 4 + "it"),
    ],
)
def test_a_stutter_goes(words, kept):
    assert without_repeats(words.split()) == kept.split()
