"""A model's config: its architecture, its inputs, and just the params that those read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from m2ts.inputs.input import FittedInputs, Kinds
from m2ts.models.architecture import Architecture
from m2ts.models.registry import find_architecture
from m2ts.params import Params, Section, Settings
from m2ts.syntax.params import ParseParams


class NameParams(Section):
    section = "model"
    name: str


class DefaultsParams(NameParams):
    defaults: Literal["quick", "paper"]


def resolved(params: Params, project: Path | None) -> Params:
    """The params, with the architecture's own setting for each `auto` that it has one for."""
    chosen = DefaultsParams.of(params)
    lineage = reversed(find_architecture(chosen.name, project).__mro__)
    tables = (vars(kind).get("defaults", {}).get(chosen.defaults, {}) for kind in lineage)
    defaults = {key: value for table in tables for key, value in table.items()}
    return {
        section: {
            key: defaults.get(f"{section}.{key}", value) if value == "auto" else value
            for key, value in values.items()
        }
        for section, values in params.items()
        if isinstance(values, dict)
    }


@dataclass(frozen=True)
class ModelConfig:
    architecture: type[Architecture]
    sources: Kinds  # the inputs that are made from code
    params: Params

    @classmethod
    def of(cls, params: Params, project: Path | None) -> Self:
        architecture = find_architecture(NameParams.of(params).name, project)
        sources = architecture.inputs_for(Settings(params, architecture.all_sections()))
        sections = cls(architecture, sources, params).sections
        return cls(architecture, sources, Settings(params, sections).as_params())

    @property
    def inputs(self) -> Kinds:
        return [*self.sources, self.architecture.target]

    @property
    def sections(self) -> list[type[Section]]:
        readers = [self.architecture, *self.inputs]
        return [NameParams, ParseParams, *(kind for one in readers for kind in one.all_sections())]

    def build(self, inputs: FittedInputs) -> Architecture:
        """With new weights, in float32."""
        return self.architecture(Settings(self.params, self.architecture.all_sections()), inputs)
