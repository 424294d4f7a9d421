from support import pairs

from m2ts.scoring.constant import constant_sentence
from m2ts.scoring.metrics import scores
from m2ts.scoring.scorer import Scorer
from m2ts.scoring.texts import tokenized

SUMMARIES = [tokenized(row["summary"]) for row in pairs()]


def test_the_constant_of_one_summary_is_that_summary():
    assert constant_sentence(["opens the gate ."] * 3) == "opens the gate ."


def test_the_constant_beats_every_summary_and_common_nonsense():
    sentences = [constant_sentence(SUMMARIES), "returns the of the .", *SUMMARIES[:20]]
    systems = [[sentence] * len(SUMMARIES) for sentence in sentences]
    own, *others = (scores(c)["bleu"] for c in Scorer().measure(systems, SUMMARIES, ["bleu"]))
    assert own > max(others)
