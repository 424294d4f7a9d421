"""Corpora of line-aligned files: TL-CodeSum (JAH), NeuralCodeSum and the M2TS authors' own."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from m2ts.corpus.files import File
from m2ts.corpus.rows import SPLIT_NAMES, Pair
from m2ts.errors import M2TSError
from m2ts.syntax.languages import language_of_code


def partner(file: File, old: str, new: str, files: Mapping[str, File]) -> File:
    """The file whose name has `new` in place of the last `old`."""
    name = new.join(file.plain_name.rsplit(old, 1))
    if name not in files:
        raise M2TSError(f"{file.path} has no {PurePosixPath(name).name} beside it")
    return files[name]


def lines_of(file: File) -> list[str]:
    # Not splitlines(), which also breaks at form feeds and would put rows out of line.
    text = file.text().replace("\r\n", "\n")
    line_end = "\n" if "\n" in text else "\r"
    return text.removesuffix(line_end).split(line_end)


def aligned_lines(files: Sequence[File]) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Each line number, with that line of every file."""
    columns = [lines_of(file) for file in files]
    count = len(columns[0])
    while count and not columns[0][count - 1].strip():
        count -= 1
    for file, lines in zip(files, columns, strict=True):
        if len(lines) < count or any(line.strip() for line in lines[len(columns[0]) :]):
            raise M2TSError(f"{files[0].path} has {count} lines, but {file.path} has {len(lines)}")
    for number, row in enumerate(zip(*columns, strict=False), 1):
        if any(line.strip() for line in row):
            yield number, row


def split_of(file: File) -> str | None:
    """The split named by the file or, failing that, by its nearest folder."""
    words = re.findall("[a-z]+", file.plain_name)
    return next((SPLIT_NAMES[word] for word in reversed(words) if word in SPLIT_NAMES), None)


def read_tl_codesum(code: File, files: Mapping[str, File]) -> Iterator[Pair]:
    summaries, split = partner(code, ".code", ".nl", files), split_of(code)
    for number, (code_line, summary_line) in aligned_lines([code, summaries]):
        key, tab, tokens = code_line.partition("\t")
        summary_key, _, summary = summary_line.partition("\t")
        if not tab:
            raise M2TSError(f"{code.path}: line {number} is not an id, a tab and code")
        if key.strip() != summary_key.strip():
            raise M2TSError(
                f"line {number} has id {key[:40]} in {code.path}, "
                f"but {summary_key[:40]} in {summaries.path}"
            )
        yield Pair(key.strip(), code.path, number, tokens, summary, language="java", split=split)


def read_neuralcodesum(code: File, files: Mapping[str, File]) -> Iterator[Pair]:
    return _read_unkeyed(code, partner(code, "code.", "javadoc.", files))


def read_m2ts_authors(code: File, files: Mapping[str, File]) -> Iterator[Pair]:
    return _read_unkeyed(code, partner(code, ".code", ".nl", files))


def _read_unkeyed(code: File, summaries: File) -> Iterator[Pair]:
    split = split_of(code)
    for number, (tokens, summary) in aligned_lines([code, summaries]):
        if language_of_code(tokens) == "python" and not re.match(r"\s*def\s+\w+\s*\(", tokens):
            raise M2TSError(
                f"{code.path}: this Python code has lost its punctuation and cannot be parsed; "
                "use its source, PYB, from github.com/EdinburghNLP/code-docstring-corpus"
            )
        yield Pair(
            f"{split or code.name}:{number}", code.path, number, tokens, summary, split=split
        )
