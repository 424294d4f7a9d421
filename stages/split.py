"""Split the corpus, and keep training code out of valid and test."""

from pathlib import Path

from m2ts.console import run_stage, say
from m2ts.corpus.split import split_corpus
from m2ts.params import DataParams, SplitParams


def main(corpus: Path, out: Path) -> None:
    names = ["data.path", *DataParams.read().also]
    sizes = split_corpus({name: corpus / name for name in names}, SplitParams.read(), out)
    say(", ".join(f"{size:,} {split}" for split, size in sizes.items()))


if __name__ == "__main__":
    run_stage(main)
