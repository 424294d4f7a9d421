"""A suite: named rows, each a few params to override."""

import re
from copy import deepcopy
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from m2ts.errors import M2TSError
from m2ts.params import read_yaml
from m2ts.pipeline.checks import check_keys, check_params

BUILT_IN = Path(__file__).with_name("suites")
NAME = r"^[A-Za-z0-9][A-Za-z0-9_-]*$"

Scalar = bool | int | float | str | None
Overrides = dict[str, Scalar | list[Scalar]]
Figures = Annotated[list[float], Field(min_length=4, max_length=4)]


class Suite(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)
    name: Annotated[str, Field(pattern=NAME)]
    title: str
    baseline: str  # the row that the others are compared with
    rows: Annotated[dict[Annotated[str, Field(pattern=NAME)], Overrides], Field(min_length=1)]
    published: dict[str, dict[str, Figures]] = {}

    @classmethod
    def named(cls, name: str) -> Self:
        built_in = {path.stem: path for path in sorted(BUILT_IN.glob("*.yaml"))}
        path = built_in.get(name, Path(name))
        if not path.is_file():
            raise M2TSError(f"{name} is neither a YAML file nor one of {', '.join(built_in)}")
        values = read_yaml(path)
        first = next(iter(rows), "") if isinstance(rows := values.get("rows"), dict) else ""
        defaults = {
            "name": re.sub(r"[^\w-]", "-", path.stem),
            "title": path.stem,
            "baseline": first,
        }
        try:
            suite = cls.model_validate(defaults | values)
        except ValidationError as error:
            fault = error.errors()[0]
            raise M2TSError(
                f"{path}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}"
            ) from error
        if suite.baseline not in suite.rows:
            raise M2TSError(f"{path}: the baseline, {suite.baseline}, is not one of the rows")
        return suite


def overridden(params: dict[str, Any], overrides: Overrides) -> dict[str, Any]:
    """A copy of `params` with the overrides, checked so that no suite fails hours in."""
    changed = deepcopy(params)
    check_keys(overrides, any_section=True)
    for key, value in overrides.items():
        *sections, name = key.split(".")
        values = reduce(lambda outer, section: outer.setdefault(section, {}), sections, changed)
        if not isinstance(values, dict):
            raise M2TSError(f"{key} is not a param")
        values[name] = value
    check_params(changed)
    return changed
