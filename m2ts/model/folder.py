"""A trained model on disk: JSON and safetensors, with all it needs to run offline."""

import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, get_type_hints

from safetensors.torch import load_file, save
from torch import Tensor

from m2ts.errors import M2TSError
from m2ts.model.adviser import Adviser
from m2ts.model.network import M2TS, Sizes
from m2ts.params import (
    AdviserParams,
    EmbedParams,
    ModelParams,
    MsaParams,
    ParseParams,
    RetrievalParams,
    Section,
    SubtokenParams,
)
from m2ts.store import checksum, read_json, write_json
from m2ts.vocabulary import Vocabularies

FORMAT = 2
# Format 1 is format 2 without this section of the params.
NO_ADVISER = {"adviser": {"model": None, "max_code": 64, "rank": 16}}

CONFIG, WEIGHTS, VOCABULARY = "config.json", "model.safetensors", "vocabulary.json"
PARTS = "parts"  # a folder, of these:
BERT = "bert"
RETRIEVAL = "retrieval"  # the training summaries and their index; a model also runs without
ADVISER = "adviser"
SEEN = "seen"  # hashes of the rows that it has learnt from


@dataclass(frozen=True)
class Recipe:
    """The params that say how a model reads a function and what it computes."""

    subtokens: SubtokenParams
    parse: ParseParams
    embed: EmbedParams
    retrieval: RetrievalParams
    adviser: AdviserParams
    msa: MsaParams
    model: ModelParams

    @classmethod
    def of(cls, params: dict[str, Any]) -> Self:
        return cls(**{name: kind.of(params) for name, kind in get_type_hints(cls).items()})

    def as_dict(self) -> dict[str, dict[str, Any]]:
        sections: dict[str, Section] = vars(self)
        return {name: section.model_dump() for name, section in sections.items()}

    def build(self, vocabularies: Vocabularies, parts: Mapping[str, Path]) -> M2TS:
        node_width = read_json(parts[BERT] / CONFIG)["hidden_size"]
        sizes = Sizes(len(vocabularies.code), len(vocabularies.summary), node_width)
        adviser = None
        if self.adviser.model:
            adviser = Adviser(parts[ADVISER], self.adviser.rank, self.model.d_model)
        return M2TS(self.model, self.msa, sizes, self.retrieval.neighbours > 0, adviser)


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    recipe: Recipe
    vocabularies: Vocabularies
    languages: list[str]

    @property
    def parts(self) -> dict[str, Path]:
        paths = (self.path / PARTS / name for name in (BERT, RETRIEVAL, ADVISER, SEEN))
        return {path.name: path for path in paths if path.exists()}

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
            vocabularies = Vocabularies.read(path / VOCABULARY)
            params = config["params"] | (NO_ADVISER if config["format"] == 1 else {})
            return cls(path, Recipe.of(params), vocabularies, config["languages"])
        except (
            json.JSONDecodeError,
            UnicodeDecodeError,
            AttributeError,
            KeyError,
            TypeError,
        ) as error:
            raise M2TSError(f"{path} is damaged: {CONFIG} cannot be read ({error!r})") from error

    def write(self, weights: dict[str, Tensor], parts: Mapping[str, Path]) -> None:
        """The config goes last, so that a folder that has one is whole."""
        (self.path / CONFIG).unlink(missing_ok=True)
        shutil.rmtree(self.path / PARTS, ignore_errors=True)
        for name, source in parts.items():
            shutil.copytree(source, self.path / PARTS / name, copy_function=shutil.copyfile)
        files = sorted(f.relative_to(self.path).as_posix() for f in self.path.glob(f"{PARTS}/*/*"))
        self.vocabularies.write(self.path / VOCABULARY)
        (self.path / WEIGHTS).write_bytes(save(weights))
        config = {
            "format": FORMAT,
            "languages": self.languages,
            "params": self.recipe.as_dict(),
            "sha256": {name: checksum(self.path / name) for name in [WEIGHTS, VOCABULARY, *files]},
        }
        write_json(self.path / CONFIG, config)

    def load(self) -> M2TS:
        model = self.recipe.build(self.vocabularies, self.parts)
        try:
            model.load_state_dict(load_file(self.path / WEIGHTS))
        except RuntimeError as error:
            raise M2TSError(f"{self.path} is damaged: its weights do not fit {CONFIG}") from error
        return model
