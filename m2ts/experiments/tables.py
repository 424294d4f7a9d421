"""A suite's results as tables, laid out like the paper's."""

from collections.abc import Mapping, Sequence

from m2ts.experiments.runs import Run, corpus_note
from m2ts.experiments.suite import Suite
from m2ts.scoring.bootstrap import Difference, Estimate, difference, estimate
from m2ts.scoring.metrics import METRICS
from m2ts.scoring.results import FLOORS
from m2ts.scoring.scorer import Scorer
from m2ts.scoring.table import Table, signature_notes

PAPER_METRICS = ("bleu", "meteor", "rouge_l", "cider")
MEASURED_METRICS = (*PAPER_METRICS, "sbert")

Rows = Mapping[str, Sequence[Run]]  # the seeds of each


def format_estimate(key: str, value: Estimate) -> str:
    spread = "" if value.spread is None else f" ± {METRICS[key].format(value.spread)}"
    return METRICS[key].format(value.mean) + spread


def format_difference(key: str, gap: Difference) -> str:
    value, low, high = (METRICS[key].format(figure, "+") for figure in gap[:3])
    return f"{value} [{low}, {high}]"


def format_p(p: float, equals: str = "") -> str:
    return "< 0.001" if p < 0.001 else f"{equals}{p:.3f}"


def suite_tables(suite: Suite, rows: Rows, scorer: Scorer) -> list[Table]:
    """For each test set, the scores and their differences; then any published figures."""
    tables = []
    for place, alike in enumerate(_by_test_set(suite, rows)):
        name = f"{suite.name}-{next(iter(alike))}" if place else suite.name
        tables += _measured(suite, name, alike, scorer)
    return tables + ([_published(suite)] if suite.published else [])


def _by_test_set(suite: Suite, rows: Rows) -> list[Rows]:
    """The rows that can stand in one table, with the baseline's first."""
    parts: list[dict[str, Sequence[Run]]] = []
    for row, runs in rows.items():
        for part in parts:
            if runs[0].has_test_set_of(next(iter(part.values()))[0]):
                part[row] = runs
                break
        else:
            parts.append({row: runs})
    return sorted(parts, key=lambda part: suite.baseline not in part)


def _measured(suite: Suite, name: str, rows: Rows, scorer: Scorer) -> list[Table]:
    anchor = rows.get(suite.baseline, next(iter(rows.values())))[0]
    held_out = anchor.held_out
    systems = {
        row: [run.summaries("prediction", held_out) for run in runs] for row, runs in rows.items()
    }
    systems |= {label: [anchor.column(column)] for column, label in FLOORS.items()}
    everything = [texts for seeds in systems.values() for texts in seeds]
    counts = iter(scorer.measure(everything, held_out.references, MEASURED_METRICS))
    by_system = [[next(counts) for _ in seeds] for seeds in systems.values()]
    estimates = estimate(by_system, held_out.groups)
    by_row = dict(zip(systems, estimates, strict=True))
    keys = list(estimates[0])
    titles = [METRICS[key].title for key in keys]

    scores = [
        [row, str(len(rows.get(row, ())) or ""), *(format_estimate(k, values[k]) for k in keys)]
        for row, values in by_row.items()
    ]
    subject = f"{suite.title} on {anchor.provenance.corpus_name}"
    corpus = corpus_note(runs[0] for runs in rows.values())
    title = f"{subject}: measured on {len(held_out.ids):,} test rows"
    tables = [
        Table(name, title, ["", "Seeds", *titles], scores, notes=corpus | signature_notes(keys))
    ]
    if suite.baseline in rows and len(rows) > 1:
        gaps = [
            [row, *(_gap(key, by_row[suite.baseline][key], values[key]) for key in keys)]
            for row, values in by_row.items()
            if row != suite.baseline
        ]
        title = f"{subject}: difference from {suite.baseline}, with its 95% interval"
        notes = corpus | held_out.notes(keys)
        tables.append(Table(f"{name}-differences", title, ["", *titles], gaps, notes=notes))
    return tables


def _gap(key: str, baseline: Estimate, other: Estimate) -> str:
    gap = difference(baseline, other)
    return f"{format_difference(key, gap)} p {format_p(gap.p, equals='= ')}"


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
    notes = {"Corpus": ", ".join(corpora), "Signatures": "not published"}
    return Table(f"{suite.name}-published", title, ["", *header], rows, notes=notes)
