"""The sizes that architectures share."""

from typing import Annotated

from pydantic import Field

from m2ts.params import Count, Section, Share


class WidthParams(Section):
    section, free = "model", ("dropout",)
    d_model: Annotated[int, Field(ge=2, multiple_of=2)]
    dropout: Share


class RecurrentParams(WidthParams):
    d_embedding: Count


class TransformerParams(WidthParams):
    d_ff: Count
    heads: Count
    head_size: Count
    layers: Count
