import json
from pathlib import Path

from m2ts.console import print_table
from m2ts.scoring.metrics import METRICS, measure, scores
from m2ts.scoring.texts import line_up, read_texts
from m2ts.syntax.subtokens import summary_words


def run(
    predictions: Path, references: Path, *, tokenize: bool, meteor: bool, as_json: bool
) -> None:
    expected = read_texts(references, "summary")
    sides = [line_up(read_texts(predictions, "prediction"), expected), expected.texts]
    if tokenize:
        sides = [[" ".join(summary_words(text)) for text in side] for side in sides]
    values = scores(measure(sides[:1], sides[1], with_meteor=meteor)[0])
    signatures = {key: METRICS[key].signature + "|pretokenized:m2ts" * tokenize for key in values}
    if as_json:
        print(json.dumps(values | {"rows": len(sides[1]), "signatures": signatures}))
    else:
        rows = ([key, signatures[key], f"{value:.4f}"] for key, value in values.items())
        print_table(["metric", "signature", f"{len(sides[1]):,} rows"], rows, text_columns=2)
