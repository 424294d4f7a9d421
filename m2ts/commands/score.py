import json
from pathlib import Path

from m2ts.console import print_table
from m2ts.scoring.alignment import line_up, scored_rows
from m2ts.scoring.metrics import scores, signatures
from m2ts.scoring.scorer import Scorer
from m2ts.scoring.texts import read_texts, tokenized


def run(
    predictions: Path, references: Path, scorer: Scorer, *, tokenize: bool, as_json: bool
) -> None:
    expected = read_texts(references, "reference")
    rows = scored_rows(expected)
    sides = [line_up(read_texts(predictions, "prediction"), expected), expected.texts]
    sides = [[tokenized(side[row]) if tokenize else side[row] for row in rows] for side in sides]
    values = scores(scorer.measure(sides[:1], sides[1])[0])
    signed = signatures(values, tokenized=tokenize)
    if as_json:
        print(json.dumps(values | {"rows": len(rows), "signatures": signed}))
    else:
        cells = ([key, signed[key], f"{value:.4f}"] for key, value in values.items())
        print_table(["metric", "signature", f"{len(rows):,} rows"], cells, text_columns=2)
