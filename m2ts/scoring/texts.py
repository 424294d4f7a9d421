"""Reading any system's predictions, and references."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from m2ts.corpus.columns import ID_COLUMNS, Names, roles_in
from m2ts.corpus.delimited import TITLE_ROWS
from m2ts.corpus.files import File
from m2ts.corpus.records import NAMED_SUFFIXES, cell_text, read_records
from m2ts.errors import M2TSError
from m2ts.scoring.sheets import check_size, most, read_sheet, sound
from m2ts.syntax.subtokens import summary_words

MAX_SUMMARY = 100_000  # characters
# `m2ts summarize --json` prints a summary beside each prediction, so that is no name for one.
TEXT_COLUMNS = {
    "prediction": ["prediction", "predictions", "pred", "hypothesis", "hyp", "generated", "output"],
    "reference": ["reference", "references", "ref", "gold", "summary", "target", "nl"],
}
# Enough to tell a header by. These, or any other name, serve where there is no other column.
VAGUE_COLUMNS = ["text", "summary", "summaries", "description", "comment", "docstring"]
PRINTED_DATA = re.compile(r"""[\[{]\s*["'].*[\]}],?""")
ID_OR_NUMBER = re.compile(r"[!-~]*\d")

Records = Sequence[tuple[int, Mapping[str, Any]]]


class Texts(NamedTuple):
    source: str
    texts: list[str]
    ids: list[str] | None = None
    blank_lines: int = 0  # after the last text: each is an empty summary, or nothing


def tokenized(text: str) -> str:
    """The one form in which the pipeline scores every summary, whoever wrote it."""
    return " ".join(summary_words(unicodedata.normalize("NFC", text)))


def read_texts(path: Path, side: str) -> Texts:
    """`side` is prediction or reference."""
    file = File(path.name, str(path), path.stat().st_size, lambda: path.open("rb"))
    names = {"id": [*ID_COLUMNS, "index", "key"], "text": TEXT_COLUMNS[side]}
    if is_named := file.plain_name.endswith(NAMED_SUFFIXES):
        records = sound(read_records(file, names), file.path)
    else:
        headings = names | {"text": [*names["text"], *VAGUE_COLUMNS]}
        records = sound(read_sheet(file, headings), file.path)
    top = list(islice(records, TITLE_ROWS))
    key, column = _columns(top, names, path)

    ids, texts, characters = [], [], 0
    for line, record in chain(top, records):
        place = f"{path}: line {line}"
        texts.append(_summary(record, column, place))
        if key is not None:
            ids.append(_id(record, key, place))
        characters += len(texts[-1]) + (len(ids[-1]) if ids else 0)
        check_size(file.path, characters, len(texts))
    _check_are_summaries(texts, path)
    if ids:
        return Texts(str(path), texts, ids)
    count = len(texts)
    while not is_named and texts and not texts[-1]:
        texts.pop()
    return Texts(str(path), texts, blank_lines=count - len(texts))


def _columns(top: Records, names: Names, path: Path) -> tuple[str | None, str]:
    """That of the ids, if any, and that of the summaries."""
    header = list(dict.fromkeys(name for _, record in top for name in record))
    if not header:
        raise M2TSError(f"{path} has no rows")
    roles = roles_in(header, names)
    key, (first, *rest) = roles.get("id"), header
    if key is None and rest and first != roles.get("text") and _tells_apart(top, first):
        key = first
    others = [column for column in header if column and column != key]
    if "text" not in roles and len(others) != 1:
        among = ", ".join(header)[:200]
        raise M2TSError(f"{path} has no {names['text'][0]} column among {among}")
    return key, roles.get("text") or others[0]


def _tells_apart(records: Records, column: str) -> bool:
    """Whether a column holds ids, under whatever heading."""
    cells = [cell_text(record.get(column)) for _, record in records]
    return len(set(cells)) == len(cells) and all(len(cell.split()) == 1 for cell in cells)


def _id(record: Mapping[str, Any], column: str, place: str) -> str:
    if key := cell_text(record.get(column)).strip():
        return key
    raise M2TSError(f"{place} has no id")


def _summary(record: Mapping[str, Any], column: str, place: str) -> str:
    if column not in record:
        raise M2TSError(f"{place} has no {column}")
    value = record[column]
    if isinstance(value, dict) or (isinstance(value, list) and not _is_one_summary(value)):
        raise M2TSError(f"{place}: {column} holds several values; keep one summary for each row")
    text = cell_text(value).strip()
    if len(text) > MAX_SUMMARY:
        raise M2TSError(f"{place} has a summary of over {MAX_SUMMARY:,} characters")
    return unicodedata.normalize("NFC", text)


def _is_one_summary(parts: list[Any]) -> bool:
    """Tokens are, but not a beam's candidates or a row's several references."""
    if any(isinstance(part, list | dict) for part in parts):
        return False
    return len(parts) == 1 or not most(" " in str(part).strip() for part in parts)


def _check_are_summaries(texts: list[str], path: Path) -> None:
    filled = [text for text in texts if text]
    if most(PRINTED_DATA.fullmatch(text) for text in filled):
        raise M2TSError(
            f"{path} holds lists or objects where summaries should be, such as {filled[0][:40]}; "
            "write each as text, or save the file as .jsonl"
        )
    if most(ID_OR_NUMBER.fullmatch(text) for text in filled):
        raise M2TSError(f"{path} has ids or numbers in place of summaries, as in {filled[0][:40]}")
