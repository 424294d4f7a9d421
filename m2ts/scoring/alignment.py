"""Pairing each reference with its prediction, or refusing to guess."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from decimal import Decimal
from itertools import pairwise

from m2ts.console import say
from m2ts.errors import M2TSError
from m2ts.scoring.texts import Texts

# As a spreadsheet or pandas may save a whole number.
DECIMAL = re.compile(r"\d{1,18}(\.\d+|(\.\d+)?[eE]\+\d\d?)")
NUMBERED = re.compile(r"(.*?)((?<!\d)\d{1,18})?(?:#\d+)?", re.DOTALL)


def scored_rows(references: Texts) -> list[int]:
    """A row with no reference, such as an undocumented function, has no score."""
    rows = [row for row, text in enumerate(references.texts) if text]
    if not rows:
        raise M2TSError(f"{references.source} is empty: it holds no reference")
    if left_out := len(references.texts) - len(rows):
        say(f"left out {left_out:,} of {len(references.texts):,} rows, which have no reference")
    return rows


def line_up(predictions: Texts, references: Texts) -> list[str]:
    """The predictions, in the order of the references."""
    if predictions.ids is not None and references.ids is not None:
        wanted = [key for key, text in zip(references.ids, references.texts, strict=True) if text]
        return by_id(predictions, references, wanted=wanted, known=references.ids)
    texts = by_line(predictions, references.source, [len(references.texts)], references.blank_lines)
    for keyed, plain in ((predictions, references), (references, predictions)):
        _check_order(keyed, plain)
    return texts


def by_id(
    predictions: Texts, references: Texts, *, wanted: Collection[str], known: Collection[str]
) -> list[str]:
    """The predictions must cover the `wanted` ids, and have none but the `known`."""
    assert predictions.ids is not None and references.ids is not None
    for side in (predictions, references):
        if repeated := [key for key, n in Counter(map(_plain, side.ids or ())).items() if n > 1]:
            raise M2TSError(f"{side.source} repeats {_listed(repeated)}")
    found = dict(zip(map(_plain, predictions.ids), predictions.texts, strict=True))
    if lacking := [key for key in wanted if _plain(key) not in found]:
        raise M2TSError(f"{predictions.source} lacks {_listed(lacking)} of {references.source}")
    allowed = set(map(_plain, known))
    if unknown := [key for key in predictions.ids if _plain(key) not in allowed]:
        raise M2TSError(f"{references.source} lacks {_listed(unknown)} of {predictions.source}")
    return [found.get(_plain(key), "") for key in references.ids]


def by_line(
    predictions: Texts, source: str, sizes: Sequence[int], blank_lines: int = 0
) -> list[str]:
    """The predictions, if `source` has that many rows. Blank last lines may make up the number."""
    count = len(predictions.texts)
    for size in sizes:
        if count <= size <= count + predictions.blank_lines:
            if size > count:
                say(f"{predictions.source} ends in {size - count:,} empty predictions")
            return predictions.texts + [""] * (size - count)
    expected = " or ".join(f"{size:,}" for size in dict.fromkeys(sizes))
    empty = " and then only empty references" if 0 < count - sizes[0] <= blank_lines else ""
    raise M2TSError(f"{predictions.source} has {count:,} rows, but {source} has {expected}{empty}")


def _check_order(keyed: Texts, plain: Texts) -> None:
    """Rows that may have been shuffled cannot be paired by their lines."""
    for first, second in pairwise(keyed.ids or ()):
        if _rank(first) > _rank(second):
            raise M2TSError(
                f"{keyed.source} has ids out of order ({second} after {first}) and {plain.source} "
                "has none, so their rows may not match; give both files ids, or neither"
            )


def _rank(key: str) -> tuple[list[str], int]:
    """Orders 9 before 10, and functions as `m2ts extract` prints them."""
    match = NUMBERED.fullmatch(_plain(key))
    assert match
    return match[1].split("/"), int(match[2] or 0)


def _plain(key: str) -> str:
    if DECIMAL.fullmatch(key) and (number := Decimal(key)) == int(number):
        return str(int(number))
    return key


def _listed(ids: Sequence[str]) -> str:
    shown = ", ".join(key[:60] for key in ids[:5])
    return f"{len(ids)} id{'s' * (len(ids) > 1)} ({shown}{', ...' * (len(ids) > 5)})"
