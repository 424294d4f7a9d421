"""Split code into subtokens and summaries into words, and build the vocabularies."""

from pathlib import Path

from m2ts.console import run_stage, say
from m2ts.features.tokens import write_tokens
from m2ts.params import SubtokenParams
from m2ts.pipeline.stage import planned


def main(pairs: Path, out: Path) -> None:
    with planned("subtokens") as plan:
        vocabularies = write_tokens(pairs, SubtokenParams.of(plan.params), out)
        say(f"{len(vocabularies.code):,} code and {len(vocabularies.summary):,} summary words")


if __name__ == "__main__":
    run_stage(main)
