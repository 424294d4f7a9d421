import json
from pathlib import Path

from m2ts.console import print_table, say
from m2ts.experiments.records import latest_suites
from m2ts.experiments.runs import WORKSPACE, Run
from m2ts.experiments.tables import format_difference, format_estimate
from m2ts.scoring.bootstrap import difference, estimate
from m2ts.scoring.metrics import METRICS, measure
from m2ts.scoring.results import FLOORS
from m2ts.scoring.texts import Texts, line_up, read_texts

Seed = Run | Path | str  # the last is a floor


def run(first: str, second: str, references: Path | None, *, meteor: bool, as_json: bool) -> None:
    systems = [_seeds(first), _seeds(second)]
    seeds = [*systems[0], *systems[1]]
    anchor = next((seed for seed in seeds if isinstance(seed, Run)), Run(WORKSPACE))
    expected = read_texts(references, "summary") if references else anchor.texts("reference")
    texts = [_texts(seed, anchor, expected) for seed in seeds]
    counts = measure(texts, expected.texts, with_meteor=meteor)
    a, b = estimate([counts[: len(systems[0])], counts[len(systems[0]) :]])
    gaps = {key: difference(a[key], b[key]) for key in a}
    if as_json:
        metrics = {
            key: {
                "a": a[key].mean,
                "b": b[key].mean,
                "a_spread": a[key].spread,
                "b_spread": b[key].spread,
            }
            | {"difference": gap.value, "interval": [gap.low, gap.high], "p": gap.p}
            | {"signature": METRICS[key].signature}
            for key, gap in gaps.items()
        }
        print(json.dumps(metrics | {"rows": len(expected.texts), "seeds": list(map(len, systems))}))
        return
    print_table(
        [f"{len(expected.texts):,} rows", first, second, "difference [95% interval]", "p"],
        (
            [
                key,
                *(format_estimate(key, s[key]) for s in (a, b)),
                format_difference(key, gap),
                f"{gap.p:.3f}",
            ]
            for key, gap in gaps.items()
        ),
    )
    if any(len(own) == 1 and isinstance(own[0], Run) for own in systems):
        say("with one seed, the interval leaves out the luck of training")


def _seeds(system: str) -> list[Seed]:
    seeds: list[Seed] = []
    for name in [system] if Path(system).is_file() else system.split(","):
        suite, _, row = name.partition("/")
        if Path(name).is_file():
            seeds.append(Path(name))
        elif name in FLOORS:
            seeds.append(name)
        elif (
            row
            and Path(".dvc").is_dir()
            and (found := latest_suites().get(suite))
            and row in found[1]
        ):
            seeds += found[1][row]
        else:
            seeds.append(Run(name))
    return seeds


def _texts(seed: Seed, anchor: Run, references: Texts) -> list[str]:
    if isinstance(seed, Path):
        return line_up(read_texts(seed, "prediction"), references)
    if isinstance(seed, Run):
        return seed.lined_up("prediction", references)
    return anchor.lined_up(seed, references)
