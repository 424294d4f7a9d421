"""Reading any system's predictions, and lining them up with references."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from m2ts.errors import M2TSError


class Texts(NamedTuple):
    source: str
    texts: list[str]
    ids: list[str] | None = None


def read_texts(path: Path, field: str) -> Texts:
    """Plain lines, `id<TAB>text` lines, or JSON Lines with an `id` and the text in `field`."""
    try:
        lines = path.read_text("utf-8-sig").removesuffix("\n").split("\n")
    except UnicodeDecodeError as error:
        raise M2TSError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    filled = [line for line in lines if line.strip()]
    if path.suffix.lower() in (".jsonl", ".json"):
        try:
            rows = [json.loads(line) for line in filled]
            ids = [str(row["id"]) for row in rows] if all("id" in row for row in rows) else None
            return Texts(str(path), [str(row[field] or "") for row in rows], ids)
        except (json.JSONDecodeError, KeyError, TypeError) as error:
            raise M2TSError(f"{path} is not JSON Lines with a `{field}` in each row") from error
    # An editor may have trimmed the tab before an empty prediction.
    if 2 * sum("\t" in line.lstrip() for line in filled) > len(filled):
        keyed = [line.partition("\t") for line in filled]
        headers = [n for n, (key, *_) in enumerate(keyed[:10], 1) if key.strip().lower() == "id"]
        keyed = keyed[min(headers, default=0) :]
        return Texts(str(path), [text for *_, text in keyed], [key.strip() for key, *_ in keyed])
    return Texts(str(path), lines)


def line_up(predictions: Texts, references: Texts) -> list[str]:
    """The predictions, in the order of the references."""
    if not any(references.texts):
        raise M2TSError(f"{references.source} is empty")
    if predictions.ids is None or references.ids is None:
        if len(predictions.texts) != len(references.texts):
            raise M2TSError(
                f"{predictions.source} has {len(predictions.texts)} rows, "
                f"but {references.source} has {len(references.texts)}"
            )
        return predictions.texts
    for one, other in ((predictions, references), (references, predictions)):
        ids = Counter(one.ids)
        if repeated := [key for key, count in ids.items() if count > 1]:
            raise M2TSError(f"{one.source} repeats {_listed(repeated)}")
        if lacking := [key for key in other.ids or () if key not in ids]:
            raise M2TSError(f"{one.source} lacks {_listed(lacking)} of {other.source}")
    by_id = dict(zip(predictions.ids, predictions.texts, strict=True))
    return [by_id[key] for key in references.ids]


def _listed(ids: Iterable[str]) -> str:
    ids = list(ids)
    return f"{len(ids)} id{'s' * (len(ids) > 1)} ({', '.join(ids[:5])}{', ...' * (len(ids) > 5)})"
