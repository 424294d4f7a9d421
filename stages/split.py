"""Split the corpus, and keep training code out of valid and test."""

from pathlib import Path

from m2ts.console import run_stage, say
from m2ts.corpus.split import split_corpus
from m2ts.params import DataParams, SplitParams, TrainParams


def main(corpus: Path, out: Path) -> None:
    names = ["data.path", *DataParams.read().also]
    sources, base = {name: corpus / name for name in names}, TrainParams.read().init_from
    sizes = split_corpus(sources, SplitParams.read(), out, Path(base) if base else None)
    say(", ".join(f"{size:,} {split}" for split, size in sizes.items()))


if __name__ == "__main__":
    run_stage(main)
