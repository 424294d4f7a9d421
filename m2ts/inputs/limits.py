"""How much of a function its inputs read."""

from typing import Annotated

from pydantic import Field

from m2ts.params import Count, Section


class CodeLimit(Section):
    section, free = "subtokens", ("max_code",)
    max_code: Count


class TreeLimit(Section):
    section, free = "parse", ("max_nodes",)
    max_nodes: Annotated[int, Field(ge=2, le=4096)]
