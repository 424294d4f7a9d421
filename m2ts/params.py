"""The sections of params.yaml. None has defaults here: that file is the one place for them."""

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from ruamel.yaml import YAML, YAMLError

from m2ts.errors import M2TSError

PARAMS = Path("params.yaml")

Count = Annotated[int, Field(ge=1)]
Natural = Annotated[int, Field(ge=0)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Amount = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, lt=1)]
Positive = Annotated[float, Field(gt=0)]
Precision = Literal["auto", "float32", "bfloat16"]
Column = Literal["id", "code", "summary", "language", "split", "project", "path"]


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        values = YAML(typ="safe").load(path)
    except YAMLError as error:
        raise M2TSError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(values, dict):
        raise M2TSError(f"{path} should hold `key: value` lines")
    return values


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", strict=True, frozen=True, allow_inf_nan=False, defer_build=True
    )
    section: ClassVar[str]

    @classmethod
    def read(cls, path: Path = PARAMS) -> Self:
        return cls.of(read_yaml(path))

    @classmethod
    def of(cls, params: Mapping[str, Any]) -> Self:
        """Validate this section of `params`, naming the first key that is wrong."""
        try:
            return cls.model_validate(params.get(cls.section, {}))
        except ValidationError as error:
            raise M2TSError(cls._explain(error)) from error

    @classmethod
    def _explain(cls, error: ValidationError) -> str:
        # A misspelt key also leaves the right one missing; the misspelling is the cause.
        first = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        key = ".".join([cls.section, *map(str, first["loc"][:1])])
        match first["type"]:
            case "extra_forbidden":
                close = get_close_matches(str(first["loc"][0]), cls.model_fields, n=1)
                return f"{key} is not a param" + "".join(f"; did you mean {c}?" for c in close)
            case "missing":
                return f"{key} is missing"
            case "value_error":
                return str(first["ctx"]["error"])
        faults = [f["msg"] for f in error.errors() if f["loc"][:1] == first["loc"][:1]]
        return f"{key} cannot be {first['input']!r}: {', or '.join(faults).lower()}"


class RejectParams(Section):
    """The one key of `data` that parsing depends on."""

    model_config = ConfigDict(extra="ignore")
    section = "data"
    max_rejects: Annotated[float, Field(ge=0, le=1)]


class DataParams(RejectParams):
    model_config = ConfigDict(extra="forbid")
    path: Annotated[str, Field(min_length=1)]
    also: dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")], str]
    columns: dict[Column, str]


class SplitParams(Section):
    section = "split"
    by: Literal["auto", "project", "file", "row"]
    ratios: Literal["auto"] | Annotated[list[Positive], Field(min_length=3, max_length=3)]
    seed: Seed
    dedup: Literal["near", "exact", "none"]
    similarity: Annotated[float, Field(ge=0.6, le=1)]


class SubtokenParams(Section):
    section = "subtokens"
    max_code: Count
    max_summary: Count
    vocabulary: Annotated[int, Field(ge=5)]
    min_count: Count


class ParseParams(Section):
    section = "parse"
    java_parser: Literal["tree-sitter", "javalang"]
    max_nodes: Annotated[int, Field(ge=2, le=4096)]


class EmbedParams(Section):
    section = "embed"
    model: str
    vectors: Literal["bert", "random"]
    precision: Precision


class RetrievalParams(Section):
    section = "retrieval"
    neighbours: Annotated[int, Field(ge=0, le=8)]


class AdviserParams(Section):
    section = "adviser"
    model: str | None
    max_code: Count
    rank: Count


class ScaleParams(Section):
    """The one key of `msa` that the adjacency powers depend on."""

    model_config = ConfigDict(extra="ignore")
    section = "msa"
    scales: Annotated[int, Field(ge=1, le=10)]


class MsaParams(ScaleParams):
    model_config = ConfigDict(extra="forbid")
    weights: Literal["auto", "sum"] | list[Amount]
    residual: bool

    @model_validator(mode="after")
    def _a_weight_per_scale(self) -> Self:
        if isinstance(self.weights, list) and len(self.weights) != self.scales:
            raise ValueError(
                f"msa.weights lists {len(self.weights)} weights, but msa.scales is {self.scales}"
            )
        return self


class ModelParams(Section):
    section = "model"
    d_model: Annotated[int, Field(ge=2, multiple_of=2)]
    d_ff: Count
    heads: Count
    head_size: Count
    layers: Count
    dropout: Share
    ast: bool
    decoder: Literal["combined", "gru"]
    copying: bool
    relative_positions: Natural


class TrainParams(Section):
    section = "train"
    optimizer: Literal["adamw", "sgd"]
    learning_rate: Positive
    momentum: Share
    weight_decay: Amount
    warmup: Natural
    schedule: Literal["linear", "constant"]
    clip: Amount
    label_smoothing: Share
    batch_size: Count
    accumulate: Count
    solo_epochs: Natural
    epochs: Count
    max_steps: Count | None
    patience: Count
    select_by: Literal["cider", "bleu", "loss"]
    precision: Precision
    seed: Seed
    init_from: str | None


class DecodeParams(Section):
    section = "decode"
    beam: Count
    min_length: Count
    max_length: Count
    length_penalty: Amount
    no_repeat: Natural
    samples: Natural
    splices: Natural
    batch_size: Literal["auto"] | Count
    precision: Precision

    @classmethod
    def greedy(cls, max_length: int) -> Self:
        return cls(
            beam=1,
            min_length=1,
            max_length=max_length,
            length_penalty=0,
            no_repeat=0,
            samples=0,
            splices=0,
            batch_size="auto",
            precision="auto",
        )

    @model_validator(mode="after")
    def _lengths_in_order(self) -> Self:
        if self.min_length > self.max_length:
            raise ValueError("decode.min_length is above decode.max_length")
        return self


class DeviceParams(Section):
    section = "devices"
    processes: Count
    hosts: Count
    rendezvous: str | None

    @model_validator(mode="after")
    def _hosts_can_meet(self) -> Self:
        if self.hosts > 1 and not self.rendezvous:
            raise ValueError("devices.rendezvous must be HOST:PORT when devices.hosts is above 1")
        return self


def check_params(params: Mapping[str, Any]) -> None:
    for section in (
        *(DataParams, SplitParams, SubtokenParams, ParseParams, EmbedParams, RetrievalParams),
        *(AdviserParams, MsaParams, ModelParams, TrainParams, DecodeParams, DeviceParams),
    ):
        section.of(params)
