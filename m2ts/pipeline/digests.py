"""Short keys for values, files and pretrained models."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from m2ts.runtime.hub import locate
from m2ts.store import checksum


def digest(values: Any, paths: Iterable[Path] = ()) -> str:
    """A key for some values, and for the content of some files and folders wherever they lie."""
    key = hashlib.sha256(json.dumps(values, sort_keys=True).encode())
    for path in paths:
        for file in _files(path):
            key.update(bytes(file.relative_to(path)) + checksum(file).encode())
    return key.hexdigest()[:16]


def model_version(model: str) -> str:
    location, commit = locate(model)
    return commit or digest(None, [Path(location)])


def corpus_version(data: Mapping[str, Any]) -> str:
    from m2ts.corpus.sources import digest_of  # the readers are of no use to the later stages

    return digest_of(data["path"], data["columns"])


def _files(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir():
        for child in sorted(path.glob("[!.]*")):
            yield from _files(child)
