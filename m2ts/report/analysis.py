"""The report's views of one test set: scores by band, the data audit and the examples."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from m2ts.experiments.runs import Run, corpus_note
from m2ts.scoring.metrics import METRICS
from m2ts.scoring.scorer import Scorer
from m2ts.scoring.table import Table, signature_notes
from m2ts.syntax.params import ParseParams
from m2ts.syntax.parsers import parse_tree
from m2ts.syntax.subtokens import subtokens

MOST_EXAMPLES = 2000
MOST_NODES = 100  # shown of each tree, for a model that has no such limit
BAND_METRICS = ("bleu", "rouge_l", "sbert")
LENGTH_BANDS = [0, 25, 50, 100, 200, np.inf]
COSINE_BANDS = [0, 0.2, 0.4, 0.6, 0.8, np.inf]

Systems = Mapping[str, list[str]]  # each one's summaries, in the order of the run's test rows
Notes = dict[str, str]


def band_tables(run: Run, systems: Systems, corpus: Notes, scorer: Scorer) -> Iterator[Table]:
    results = run.results
    counts = scorer.measure(list(systems.values()), results["reference"].tolist(), BAND_METRICS)
    lengths = results["code"].map(subtokens).map(len)
    views = [
        ("length", "code length in subtokens", lengths, LENGTH_BANDS),
        ("similarity", "cosine with the nearest training row", results["similarity"], COSINE_BANDS),
    ]
    for name, meaning, values, edges in views:
        bands = results.groupby(pd.cut(values, edges, right=False), observed=True).indices
        header = [
            f"{band.left:g} to {band.right:g} ({len(rows):,} rows)".replace(" to inf", "+")
            for band, rows in bands.items()
        ]
        for key in counts[0]:
            rows = [
                [system, *(_formatted(key, own[key][band]) for band in bands.values())]
                for system, own in zip(systems, counts, strict=True)
            ]
            title = f"{METRICS[key].title} by {meaning}"
            yield Table(
                f"{key}-by-{name}",
                title,
                ["", *header],
                rows,
                notes=corpus | signature_notes([key]),
            )


def _formatted(key: str, counts: np.ndarray) -> str:
    return METRICS[key].format(float(METRICS[key].score(counts.sum(0))))


def audit_table(run: Run) -> Table:
    [flat] = pd.json_normalize(run.provenance.audit, sep=": ").to_dict("records")
    rows = [
        [key.replace("_", " "), f"{v:,}" if isinstance(v, int) else str(v)]
        for key, v in flat.items()
    ]
    return Table("data", "What became of the rows", ["", ""], rows, 2, corpus_note([run]))


def examples(run: Run, systems: Systems) -> list[dict[str, Any]]:
    """An even sample of the test rows, each with its tree and each system's summary."""
    params = ParseParams.of(run.provenance.params)
    nodes = run.provenance.params["parse"].get("max_nodes", MOST_NODES)
    step = -(-len(run.results) // MOST_EXAMPLES)
    found = []
    for row, result in run.results.iloc[::step].to_dict("index").items():
        tree = parse_tree(result["code"], result["language"], params)
        found.append(
            {name: result[name] for name in ("id", "name", "code", "reference")}
            | {"summaries": [texts[row] for texts in systems.values()]}
            | {"labels": tree.labels[:nodes], "parents": tree.parents[:nodes]}
        )
    return found


def examples_table(found: list[dict[str, Any]], systems: Systems, corpus: Notes) -> Table:
    header = ["id", "code", "reference", *systems]
    rows = [[row["id"], row["code"], row["reference"], *row["summaries"]] for row in found]
    return Table("examples", "Examples", header, rows, len(header), corpus)
