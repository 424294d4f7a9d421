"""A suite's results as tables, laid out like the paper's."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from m2ts.experiments.runs import Run
from m2ts.experiments.suite import Suite
from m2ts.scoring.bootstrap import Difference, Estimate, difference, estimate
from m2ts.scoring.metrics import METRICS, measure
from m2ts.scoring.results import FLOORS

PAPER_METRICS = ("bleu", "meteor", "rouge_l", "cider")


class Table(NamedTuple):
    name: str
    title: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # the rest hold figures


def format_estimate(key: str, value: Estimate) -> str:
    spread = "" if value.spread is None else f" ± {METRICS[key].format(value.spread)}"
    return METRICS[key].format(value.mean) + spread


def format_difference(key: str, gap: Difference) -> str:
    value, low, high = (METRICS[key].format(figure, "+") for figure in gap[:3])
    return f"{value} [{low}, {high}]"


def suite_tables(
    suite: Suite, rows: Mapping[str, Sequence[Run]], *, with_meteor: bool
) -> list[Table]:
    """The scores, their differences from the baseline, and any published figures."""
    first = next(iter(rows.values()))[0]
    references = first.texts("reference")
    systems = {
        row: [r.lined_up("prediction", references) for r in runs] for row, runs in rows.items()
    }
    systems |= {label: [first.lined_up(column, references)] for column, label in FLOORS.items()}
    everything = [texts for seeds in systems.values() for texts in seeds]
    counts = iter(measure(everything, references.texts, with_meteor=with_meteor))
    estimates = estimate([[next(counts) for _ in seeds] for seeds in systems.values()])
    by_row = dict(zip(systems, estimates, strict=True))
    keys = [key for key in PAPER_METRICS if key in estimates[0]]
    titles = [METRICS[key].title for key in keys]

    scores = [
        [row, str(len(rows.get(row, ())) or ""), *(format_estimate(k, values[k]) for k in keys)]
        for row, values in by_row.items()
    ]
    title = f"{suite.title}: measured on {len(references.texts):,} test rows"
    tables = [Table(suite.name, title, ["", "Seeds", *titles], scores)]
    if suite.baseline in rows and len(rows) > 1:
        gaps = []
        for row in (row for row in by_row if row != suite.baseline):
            found = {key: difference(by_row[suite.baseline][key], by_row[row][key]) for key in keys}
            gaps.append(
                [row, *(f"{format_difference(k, d)} p={d.p:.3f}" for k, d in found.items())]
            )
        title = f"{suite.title}: difference from {suite.baseline}, with its 95% interval"
        tables.append(Table(f"{suite.name}-differences", title, ["", *titles], gaps))
    return tables + ([_published(suite)] if suite.published else [])


def _published(suite: Suite) -> Table:
    corpora = list(dict.fromkeys(corpus for row in suite.published.values() for corpus in row))
    header = [f"{corpus} {METRICS[key].title}" for corpus in corpora for key in PAPER_METRICS]
    rows = [
        [
            row,
            *(
                METRICS[key].format(figures[corpus][place]) if corpus in figures else ""
                for corpus in corpora
                for place, key in enumerate(PAPER_METRICS)
            ),
        ]
        for row, figures in suite.published.items()
    ]
    title = f"{suite.title}: as published, on the full corpora"
    return Table(f"{suite.name}-published", title, ["", *header], rows)
