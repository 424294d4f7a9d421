import json
from pathlib import Path

from m2ts.console import print_table, say
from m2ts.experiments.records import latest_suites
from m2ts.experiments.runs import WORKSPACE, Run
from m2ts.experiments.tables import format_difference, format_estimate
from m2ts.scoring.alignment import line_up
from m2ts.scoring.bootstrap import Estimate, difference, estimate
from m2ts.scoring.metrics import METRICS, measure
from m2ts.scoring.results import FLOORS
from m2ts.scoring.texts import Texts, read_texts

Seed = Run | Path | str  # the last is a floor


def run(first: str, second: str, references: Path | None, *, meteor: bool, as_json: bool) -> None:
    systems = [_seeds(first), _seeds(second)]
    seeds = [*systems[0], *systems[1]]
    anchor = next((seed for seed in seeds if isinstance(seed, Run)), Run(WORKSPACE))
    expected = read_texts(references, "reference") if references else anchor.texts("reference")
    texts = [_texts(seed, anchor, expected) for seed in seeds]
    counts = measure(texts, expected.texts, with_meteor=meteor)
    a, b = estimate([counts[: len(systems[0])], counts[len(systems[0]) :]])
    if as_json:
        metrics = {key: _figures(key, a[key], b[key]) for key in a}
        print(json.dumps(metrics | {"rows": len(expected.texts), "seeds": list(map(len, systems))}))
        return
    header = [f"{len(expected.texts):,} rows", first, second, "difference [95% interval]", "p"]
    print_table(header, (_cells(key, a[key], b[key]) for key in a))
    if any(len(own) == 1 and isinstance(own[0], Run) for own in systems):
        say("with one seed, the interval leaves out the luck of training")


def _figures(key: str, a: Estimate, b: Estimate) -> dict[str, object]:
    gap = difference(a, b)
    return {
        "a": a.mean,
        "a_spread": a.spread,
        "b": b.mean,
        "b_spread": b.spread,
        "difference": gap.value,
        "interval": [gap.low, gap.high],
        "p": gap.p,
        "signature": METRICS[key].signature,
    }


def _cells(key: str, a: Estimate, b: Estimate) -> list[str]:
    gap, scores = difference(a, b), [format_estimate(key, a), format_estimate(key, b)]
    return [key, *scores, format_difference(key, gap), f"{gap.p:.3f}"]


def _seeds(system: str) -> list[Seed]:
    if Path(system).is_file():
        return [Path(system)]
    if "," in system:
        return [seed for part in system.split(",") for seed in _seeds(part)]
    if system in FLOORS:
        return [system]
    suites = latest_suites().values() if Path(".dvc").is_dir() else []
    runs = [run for _, rows in suites for seeds in rows.values() for run in seeds]
    return [run for run in runs if run.name == system] or [Run(system)]


def _texts(seed: Seed, anchor: Run, references: Texts) -> list[str]:
    if isinstance(seed, Path):
        return line_up(read_texts(seed, "prediction"), references)
    if isinstance(seed, Run):
        return seed.lined_up("prediction", references)
    return anchor.lined_up(seed, references)
