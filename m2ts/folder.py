"""A trained model on disk: JSON, safetensors and its inputs' files, all it needs to run offline."""

import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from m2ts.errors import M2TSError
from m2ts.migrations import FORMAT, migrate_model
from m2ts.params import Params
from m2ts.store import checksum, read_json, write_json
from m2ts.vocabulary import Vocabularies

CONFIG, WEIGHTS, VOCABULARY = "config.json", "model.safetensors", "vocabulary.json"
SEARCH = "search.json"  # the `decode` params that it was scored with
PARTS = "parts"  # has a folder for each input that saved anything, and this one:
SEEN = "seen"  # hashes of the rows that it has learnt from
UNREADABLE = (json.JSONDecodeError, UnicodeDecodeError, AttributeError, KeyError, TypeError)


@dataclass(frozen=True)
class ModelFolder:
    """In today's format, whichever it was stored in."""

    path: Path
    params: Params
    vocabularies: Vocabularies
    languages: list[str]
    # Has the weights, parts and search, where those at `path` are not in that format.
    converted: TemporaryDirectory[str] | None = field(default=None, repr=False)

    @classmethod
    def open(cls, path: Path) -> Self:
        if not (path / CONFIG).is_file():
            raise M2TSError(
                f"{path} is not a model folder: it has no {CONFIG}; `dvc repro` trains one"
            )
        try:
            config = read_json(path / CONFIG)
            if config["format"] > FORMAT:
                raise M2TSError(
                    f"{path} has model format {config['format']}, and this release reads up to "
                    f"{FORMAT}; upgrade m2ts"
                )
            for name, expected in config["sha256"].items():
                if not (path / name).is_file() or checksum(path / name) != expected:
                    raise M2TSError(f"{path} is damaged: {name} is missing or has changed")
            params, converted = config["params"], None
            if config["format"] < FORMAT:
                converted = TemporaryDirectory(prefix="m2ts-")
                params = migrate_model(path, params, Path(converted.name))
            return cls(path, params, read_json(path / VOCABULARY), config["languages"], converted)
        except UNREADABLE as error:
            raise M2TSError(f"{path} is damaged: {CONFIG} cannot be read ({error!r})") from error

    @property
    def weights(self) -> Path:
        return self._home / WEIGHTS

    @property
    def search(self) -> Path:
        return self._home / SEARCH

    def part(self, name: str) -> Path:
        return self._home / PARTS / name

    @property
    def parts(self) -> dict[str, Path]:
        return {path.name: path for path in sorted(self._home.glob(f"{PARTS}/*"))}

    def write(self, weights: bytes, parts: Mapping[str, Path]) -> None:
        """The config goes last, so that a folder that has one is whole."""
        (self.path / CONFIG).unlink(missing_ok=True)
        shutil.rmtree(self.path / PARTS, ignore_errors=True)
        for name, source in parts.items():
            if any(source.glob("*")):  # DVC keeps no empty folder
                shutil.copytree(source, self.path / PARTS / name, copy_function=shutil.copyfile)
        write_json(self.path / VOCABULARY, self.vocabularies)
        (self.path / WEIGHTS).write_bytes(weights)
        in_parts = (file for file in self.path.glob(f"{PARTS}/**/*") if file.is_file())
        files = [
            WEIGHTS,
            VOCABULARY,
            *sorted(f.relative_to(self.path).as_posix() for f in in_parts),
        ]
        config = {
            "format": FORMAT,
            "languages": self.languages,
            "params": self.params,
            "sha256": {name: checksum(self.path / name) for name in files},
        }
        write_json(self.path / CONFIG, config)

    @property
    def _home(self) -> Path:
        return Path(self.converted.name) if self.converted else self.path
