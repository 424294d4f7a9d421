"""Reading params.yaml. Each class of params lives beside the code that reads it."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar, cast

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from ruamel.yaml import YAML, YAMLError

from m2ts.errors import M2TSError

PARAMS = Path("params.yaml")

Params = dict[str, dict[str, Any]]  # by section and key
Count = Annotated[int, Field(ge=1)]
Natural = Annotated[int, Field(ge=0)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Amount = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, lt=1)]
Positive = Annotated[float, Field(gt=0)]
Precision = Literal["auto", "float32", "bfloat16"]
TrainPrecision = Literal[Precision, "float16"]
DecodePrecision = Literal[Precision, "int8"]


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        values = YAML(typ="safe").load(path)
    except YAMLError as error:
        raise M2TSError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(values, dict):
        raise M2TSError(f"{path} should hold `key: value` lines")
    return values


def flattened(params: Mapping[str, Any]) -> dict[str, Any]:
    """By dotted key, as in `msa.scales`."""
    sections = {name: values for name, values in params.items() if isinstance(values, dict)}
    return {f"{name}.{key}": v for name, values in sections.items() for key, v in values.items()}


def nested(values: Mapping[str, Any]) -> Params:
    params: Params = {}
    for key, value in values.items():
        section, _, name = key.partition(".")
        params.setdefault(section, {})[name] = value
    return params


class Section(BaseModel):
    """Some keys of one section of params.yaml. What reads them depends on no others."""

    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False, defer_build=True)
    section: ClassVar[str]
    free: ClassVar[tuple[str, ...]] = ()  # keys that fine-tuning may change

    @classmethod
    def read(cls, path: Path = PARAMS) -> Self:
        return cls.of(read_yaml(path))

    @classmethod
    def of(cls, params: Mapping[str, Any]) -> Self:
        """Validate these keys of `params`, naming the first that is wrong."""
        try:
            return cls.model_validate(params.get(cls.section) or {})
        except ValidationError as error:
            raise M2TSError(cls._explain(error)) from error

    @classmethod
    def _explain(cls, error: ValidationError) -> str:
        first = error.errors()[0]
        key = ".".join([cls.section, *map(str, first["loc"][:1])])
        match first["type"]:
            case "missing" if not cls.__module__.startswith("m2ts."):
                return f"{key} is missing, and {cls.__module__}.{cls.__name__} gives it no default"
            case "missing":
                return f"{key} is missing; `m2ts upgrade` adds the params of a newer release"
            case "value_error":
                return str(first["ctx"]["error"])
        faults = [f["msg"] for f in error.errors() if f["loc"][:1] == first["loc"][:1]]
        return f"{key} cannot be {first['input']!r}: {', or '.join(faults).lower()}"


Sections = tuple[type[Section], ...]
S = TypeVar("S", bound=Section)


class Settings:
    """Validated params, by their class. Only those that were declared can be read."""

    def __init__(self, params: Mapping[str, Any], sections: Iterable[type[Section]]) -> None:
        self._sections = {kind: kind.of(params) for kind in sections}

    def __getitem__(self, kind: type[S]) -> S:
        if kind not in self._sections:
            raise M2TSError(f"{kind.__name__} is read, but is not among the declared `sections`")
        return cast(S, self._sections[kind])

    def as_params(self) -> Params:
        params: Params = {}
        for values in self._sections.values():
            params.setdefault(values.section, {}).update(values.model_dump(mode="json"))
        return params


class Configurable:
    """An architecture or an input, which declares its params."""

    sections: ClassVar[Sections] = ()  # beside those of its base classes

    @classmethod
    def all_sections(cls) -> list[type[Section]]:
        return [kind for base in reversed(cls.__mro__) for kind in vars(base).get("sections", ())]


class BaseModelParams(Section):
    """The model to fine-tune, which the split, the inputs and training all draw on."""

    section = "train"
    init_from: str | None
