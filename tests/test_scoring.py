import itertools
import json
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate.bleu_score import SmoothingFunction, corpus_bleu, sentence_bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.meteor.meteor import Meteor
from pycocoevalcap.rouge.rouge import Rouge
from support import SHARED, error_line, m2ts, needs_java, needs_shared, write_files

from m2ts.scoring.bleu import add_one_bleu, bleu_counts
from m2ts.scoring.bootstrap import difference, estimate
from m2ts.scoring.metrics import METRICS, scores
from m2ts.scoring.ngrams import NGrams
from m2ts.scoring.pairwise import PairwiseScorer
from m2ts.scoring.rouge import rouge_l
from m2ts.scoring.scorer import Scorer

WORDS = "returns return gets the a value values of this big large list .".split()


def texts(seed, count=150):
    chance = random.Random(seed)
    return [" ".join(chance.choices(WORDS, k=chance.randint(1, 12))) for _ in range(count)]


REFERENCES = texts(0)
PREDICTIONS = REFERENCES[:20] + texts(1)[20:]
QUICK = Scorer(meteor=False, sbert=False)
KEYED = [{n: [text] for n, text in enumerate(side)} for side in (REFERENCES, PREDICTIONS)]


def score(predictions, references):
    return scores(QUICK.measure([predictions], references)[0])


@pytest.mark.parametrize(
    ("prediction", "reference", "key", "value"),
    [
        ("a b c", "a b d e", "bleu", 100 * (3 / 4 * 2 / 3 * 1 / 2) ** 0.25 * np.exp(1 - 4 / 3)),
        ("A b_c", "a b _ d", "bleu_codexglue", 100 * (3 / 4 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25),
        ("a a a a", "a b c d", "bleu", 100 * (2 / 5 * 1 / 4 * 1 / 3 * 1 / 2) ** 0.25),
        ("a x c", "a b c d", "rouge_l", 100 * 2.44 * (2 / 3) * 0.5 / (0.5 + 1.44 * 2 / 3)),
    ],
)
def test_values_worked_out_from_the_definitions(prediction, reference, key, value):
    assert score([prediction], [reference])[key] == pytest.approx(value, abs=1e-4)


def test_scores_equal_those_of_nltk_and_pycocoevalcap():
    split = [([r.split()], p.split()) for r, p in zip(REFERENCES, PREDICTIONS, strict=True)]
    method4 = SmoothingFunction().method4
    long_enough = [pair for pair in split if len(pair[1]) > 3]  # nltk counts n-grams that cannot be
    found = score(PREDICTIONS, REFERENCES)
    assert [found[key] for key in ("bleu_nltk", "rouge_l", "cider")] == pytest.approx(
        [
            100 * np.mean([sentence_bleu(*pair, smoothing_function=method4) for pair in split]),
            100 * Rouge().compute_score(*KEYED)[0],
            Cider().compute_score(*KEYED)[0],
        ],
        abs=1e-4,
    )
    pooled = score([" ".join(p) for _, p in long_enough], [" ".join(r) for [r], _ in long_enough])
    assert pooled["bleu_corpus"] == pytest.approx(
        100 * corpus_bleu(*zip(*long_enough, strict=True)), abs=1e-4
    )


def test_an_empty_prediction_scores_zero_and_stays_in_the_mean():
    found = score(["a b c d", ""], ["a b c d", "e f g h"])
    assert [found[key] for key in ("bleu", "bleu_codexglue", "bleu_nltk", "rouge_l")] == [50] * 4
    assert set(score([""], ["a b"]).values()) == {0}


@needs_java
def test_meteor_equals_pycocoevalcaps_and_survives_awkward_text():
    awkward = ["one ||| two\nthree\r é", "", "a b"]
    [counts] = Scorer(sbert=False).measure(
        [PREDICTIONS + awkward], [*REFERENCES, awkward[0], "a b", ""]
    )
    meteor = METRICS["meteor"].score
    assert meteor(counts["meteor"][:-3].sum(0)) == pytest.approx(
        100 * Meteor().compute_score(*KEYED)[0]
    )
    assert meteor(counts["meteor"][-3:]).tolist() == pytest.approx([100, 0, 0])


@needs_shared
def test_the_known_values_of_the_published_predictions(capsys):
    files = [SHARED / f"scoring/pyb.{side}.txt" for side in ("predictions", "references")]
    assert m2ts("score", *files, "--json", "--no-sbert") == 0
    found = json.loads(capsys.readouterr().out)
    values = [19.6119, 19.0472, 8.5208, 8.0021, 12.5646, 35.1106, 0.8223]
    known = dict(zip([key for key in METRICS if key != "sbert"], values, strict=True))
    assert found["signatures"].keys() >= known.keys() - {"meteor"}
    assert all(found[key] == pytest.approx(known[key], abs=1e-3) for key in found["signatures"])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.txt", "a b\r\n\r\nc d"),
        ("p.tsv", "\ufeffMy run\nID\tprediction\n3\tc d\n\n1\ta b\n2\n"),
        (
            "p.jsonl",
            '{"id": 2, "prediction": null}\n{"id": 1, "prediction": "a\\nb"}\n{"id": 3, "prediction": "c d"}',
        ),
    ],
)
def test_predictions_line_up_by_line_or_id(tmp_path, capsys, name, content):
    write_files(tmp_path, {name: content, "r.tsv": "1\ta b\n2\tx y\n3\tc d\n"})
    assert m2ts("score", tmp_path / name, tmp_path / "r.tsv", "--json", "--no-meteor") == 0
    assert json.loads(capsys.readouterr().out)["rouge_l"] == pytest.approx(200 / 3, abs=1e-3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\n", "has 1 rows, but"),
        ("1\ta\n", "p lacks 1 id (2) of"),
        ("1\ta\n2\ta\n7\ta\n", "r lacks 1 id (7) of"),
        ("1\ta\n1\ta\n", "repeats 1 id (1)"),
    ],
)
def test_rows_that_do_not_match_are_named(tmp_path, capsys, content, message):
    write_files(tmp_path, {"p": content, "r": "1\ta b\n2\tx y\n"})
    assert m2ts("score", tmp_path / "p", tmp_path / "r") == 1
    assert message in error_line(capsys)


def gap(first, second):
    counts = [QUICK.measure(seeds, REFERENCES) for seeds in (first, second)]
    a, b = estimate(counts, groups=list(map(str, range(len(REFERENCES)))))
    return difference(a["rouge_l"], b["rouge_l"])


def test_the_bootstrap_tells_a_difference_from_noise():
    assert gap([PREDICTIONS], [PREDICTIONS]) == (0, 0, 0, 1)
    real, noise = gap([texts(1)], [PREDICTIONS]), gap([texts(1)], [texts(2)])
    assert 0 < real.low < real.value < real.high
    assert noise.low < 0 < noise.high
    assert real.p < 0.01 < 0.05 < noise.p


def test_one_lucky_seed_is_no_difference():
    assert gap([texts(1)] * 3, [texts(1), texts(1), REFERENCES]).p > 0.05


SENTENCES = st.lists(
    st.lists(st.sampled_from("abc"), min_size=1, max_size=9), min_size=1, max_size=4
)


@given(SENTENCES, SENTENCES)
def test_a_pairwise_scorer_scores_each_pair_as_the_metrics_do(predictions, references):
    scorer, pairs = PairwiseScorer(references), list(itertools.product(predictions, references))
    bleu = add_one_bleu(bleu_counts(NGrams.of(*zip(*pairs, strict=True))))
    assert scorer.bleu(predictions).ravel() == pytest.approx(bleu)
    assert scorer.rouge_l(predictions).ravel() == pytest.approx([rouge_l(*pair) for pair in pairs])
