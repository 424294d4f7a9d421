"""The plan: for each stage, all that shapes its outs, apart from earlier stages' outs.

In dvc.yaml a stage depends on its own plan, so it runs again just when that changes.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from m2ts.params import DataParams, check_params
from m2ts.pipeline.code import code_of
from m2ts.pipeline.digests import corpus_version, model_version

Params = dict[str, dict[str, Any]]

# The params of each stage: whole sections, or single keys. It is handed no others.
PARAMS_OF = {
    "ingest": ["data.path", "data.columns", "data.max_rejects"],
    "split": ["data", "split", "train.init_from"],
    "subtokens": ["subtokens"],
    "parse": ["parse", "data.max_rejects"],
    "audit": ["subtokens", "parse"],
    "embed": ["embed"],
    "powers": ["msa.scales"],
    "retrieve": ["retrieval"],
    "pieces": ["adviser"],
    "train": ["subtokens", "parse", "embed", "retrieval", "adviser", "msa", "model", "train"],
    "decode": ["decode"],
    "score": [],
}
MODELS_OF = {
    "split": "train.init_from",
    "embed": "embed.model",
    "pieces": "adviser.model",
    "train": "train.init_from",
}


class Plan(NamedTuple):
    params: Params
    code: dict[str, str]  # a fingerprint of each module
    libraries: dict[str, str]  # versions
    corpus: str | None  # a digest of the files that are read
    models: dict[str, str]  # a pretrained one's commit, or its folder's digest


def make_plan(params: Params) -> dict[str, Plan]:
    """Every stage's plan, by its name in dvc.yaml."""
    check_params(params)
    further = [f"ingest-also@{name}" for name in DataParams.of(params).also]
    return {stage: plan_stage(stage, params) for stage in [*further, *PARAMS_OF]}


def plan_stage(stage: str, params: Params) -> Plan:
    if source := stage.partition("@")[2]:
        data = params["data"] | {"path": DataParams.of(params).also[source]}
        return plan_stage("ingest", params | {"data": data})
    own = _select(params, PARAMS_OF[stage])
    code = code_of([f"stages.{stage}"])
    models = []
    if stage == "ingest":
        own["data"]["also"] = {}
    if stage == "train":
        own["train"].pop("accumulate", None)  # it saves memory, and the update is the same
    if stage in MODELS_OF:
        section, name = MODELS_OF[stage].split(".")
        models = [model] if (model := own[section][name]) else []
    return Plan(
        params=own,
        code=code.modules,
        libraries=code.libraries,
        corpus=corpus_version(own["data"]) if stage == "ingest" else None,
        models={model: model_version(model) for model in models},
    )


def _select(params: Params, keys: Iterable[str]) -> Params:
    selected: Params = {}
    for section, _, name in (key.partition(".") for key in keys):
        values = params.get(section, {})
        selected.setdefault(section, {}).update(
            {key: value for key, value in values.items() if name in ("", key)}
        )
    return selected
