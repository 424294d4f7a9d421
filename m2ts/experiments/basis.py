"""What a row of a suite runs on."""

from typing import Any, NamedTuple, Self

from m2ts.errors import M2TSError
from m2ts.pipeline.digests import digest
from m2ts.pipeline.plan import make_plan


class Basis(NamedTuple):
    """Digests, in the order in which they tell that two runs belong together."""

    key: str  # of its params, code and data: runs with the same key are seeds of one system
    corpus: str  # of the files
    params: str
    sources: str  # of the params that name the corpus

    @classmethod
    def of(cls, params: dict[str, Any]) -> Self:
        plan = make_plan(params)
        corpus = [stage.corpus for stage in plan.values() if stage.corpus]
        return cls(digest(plan)[:8], digest(corpus)[:8], *_of_params(params))

    @classmethod
    def as_far_as_known(cls, params: dict[str, Any]) -> Self:
        """Where the corpus or a pretrained model is absent, the params alone tell."""
        try:
            return cls.of(params)
        except (M2TSError, OSError):
            return cls("", "", *_of_params(params))


def _of_params(params: dict[str, Any]) -> tuple[str, str]:
    return digest(params | {"devices": None})[:8], digest(params["data"])[:8]
