import sys
from collections import Counter, deque
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from m2ts.commands.counts import counted, say_left
from m2ts.commands.inputs import Outcome, entries_at, place_of, print_json
from m2ts.console import progress, say, visible
from m2ts.corpus.extract import with_unique_ids
from m2ts.corpus.rows import Row, SourceFile
from m2ts.documenting.insert import with_docs
from m2ts.documenting.patch import patch_root, replace_file, unified_diff
from m2ts.documenting.selection import Selection
from m2ts.documenting.survey import survey
from m2ts.documenting.width import line_width
from m2ts.errors import M2TSError
from m2ts.params import DecodePrecision
from m2ts.pipeline.code import code_of
from m2ts.pipeline.digests import digest
from m2ts.runtime.device import tune_process
from m2ts.summarizer import Summarizer, Summary
from m2ts.summary_cache import SummaryCache


def load(model: str | None, precision: DecodePrecision | None, *, cache: bool) -> Summarizer:
    tune_process()
    summarizer = Summarizer.load(model, precision=precision)
    if cache and summarizer.is_costly:  # any other model is as quick as looking up
        summarizer.cache = SummaryCache(_identity(summarizer))
    return summarizer


def _identity(summarizer: Summarizer) -> object:
    folder, search = summarizer.folder, summarizer.search.model_dump()
    files = sorted(file.resolve() for file in folder.path.rglob("*") if file.is_file())
    stamps = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return digest(
        [stamps, folder.params, search, summarizer.calibration, code_of(summarizer.modules)]
    )


def _reported(
    summarizer: Summarizer, rows: Iterator[Row], outcome: Outcome
) -> Iterator[tuple[Row, Summary]]:
    """Summarise rows, saying which are skipped and why."""
    skipped: Counter[str] = Counter()
    with progress("Summarising", None) as advance:
        for row, summary in summarizer.summarize_rows(rows):
            outcome.count(row, summary.error)
            if summary.error and row.language not in summarizer.languages and not row.error:
                skipped[summary.error] += 1
            elif summary.error:
                say(f"skipped {place_of(row)}: {summary.error}")
            advance(1)
            yield row, summary
    for reason, count in skipped.items() if outcome.usable else ():
        say(f"skipped {count:,} of the functions: {reason}")


def print_summaries(
    summarizer: Summarizer, selection: Selection, min_confidence: float, as_json: bool
) -> None:
    outcome = Outcome([str(selection)])
    chunks: Iterator[list[Row]] = (
        [*selection.rows(entry, named).values()]
        for named in selection.paths
        for entry in entries_at([named])
    )
    chunks = with_unique_ids(chunks) if as_json else chunks
    for row, summary in _reported(summarizer, chain.from_iterable(chunks), outcome):
        if summary.text is not None and summary.confidence < min_confidence:
            continue
        if as_json:
            confidence = None if summary.error else round(summary.confidence, 4)
            added = {"prediction": summary.text, "confidence": confidence}
            print_json(row.public() | {"error": summary.error} | added | {"words": summary.words})
        elif summary.text is not None:
            print(visible(f"{place_of(row)}  {row.name}  {summary.text}"))
    outcome.close()


def document(
    summarizer: Summarizer,
    selection: Selection,
    min_confidence: float,
    *,
    public_only: bool,
    diff: bool,
    write: bool,
) -> None:
    # Files whose functions are with the model, each with those functions' places in it.
    waiting: deque[tuple[SourceFile, deque[int]]] = deque()
    left: Counter[str] = Counter()

    def wanted() -> Iterator[Row]:
        for review in survey(selection, entries_at, public_only=public_only):
            left.update(reason for _, reason in review.left)
            if review.wanted:
                waiting.append((review.file, deque(review.wanted)))
            yield from review.wanted.values()

    root = patch_root(selection.paths) if diff else None
    outcome, added, failed = Outcome(selection.paths), 0, 0
    summaries: dict[int, str] = {}
    for _, summary in _reported(summarizer, wanted(), outcome):
        file, places = waiting[0]
        place = places.popleft()
        if summary.text and summary.confidence >= min_confidence:
            summaries[place] = summary.text
        elif not summary.error:
            left[f"with too weak a summary for --min-confidence {min_confidence:g}"] += 1
        if places:
            continue
        try:
            _apply(file, summaries, root, write=write)
            added += len(summaries)
        except (M2TSError, OSError) as error:
            say(f"left {file.path} as it was: {error}")
            failed += 1
        waiting.popleft()
        summaries = {}
    say_left(left)
    where = f"; apply it in {root}" if added and not write and root != Path.cwd() else ""
    say(f"{'added' if write else 'the patch adds'} {counted(added, 'doc comment')}{where}")
    if failed:
        raise M2TSError(f"{failed:,} of the files could not be documented")


def _apply(file: SourceFile, summaries: dict[int, str], root: Path | None, *, write: bool) -> None:
    """Given a root, print a patch that applies there."""
    if not summaries:
        return
    path = Path(file.path)
    documented = with_docs(file.content, file.language, summaries, line_width(path.resolve()))
    if root:
        _print_patch(unified_diff(path, root, file.content, documented))
    if write:
        replace_file(path, file.content, documented)


def _print_patch(patch: bytes) -> None:
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(patch)
        return
    for line in patch.splitlines():
        print(visible(line.decode(errors="backslashreplace").expandtabs()))
