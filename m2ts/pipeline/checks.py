"""Checking params.yaml as a whole, so that no run fails on it hours in."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path

from m2ts.corpus.params import FurtherParams, SourceParams, SplitParams
from m2ts.decoding.confidence import CalibrationParams
from m2ts.decoding.params import DecodeParams
from m2ts.errors import M2TSError
from m2ts.migrations import refuse_old_params
from m2ts.models.config import ModelConfig, resolved
from m2ts.models.own import import_own, own_modules
from m2ts.models.registry import BUILT_IN, find_architecture
from m2ts.params import Params, Section, Settings, flattened
from m2ts.runtime.params import DeviceParams
from m2ts.training.params import MemoryParams, TrainParams
from m2ts.vocabulary import VocabularyParams

# Those that every run reads, beside its model's.
SECTIONS = (
    *(FurtherParams, SourceParams, SplitParams, VocabularyParams),
    *(TrainParams, MemoryParams, DecodeParams, CalibrationParams, DeviceParams),
)


def check_params(written: Params) -> None:
    refuse_old_params(flattened(written))
    params = resolved(written, Path.cwd())  # it imports the architecture, and so its own params
    check_keys(flattened(written))
    ModelConfig.of(params, Path.cwd())
    Settings(params, SECTIONS)


def check_keys(values: Mapping[str, object], *, any_section: bool = False) -> None:
    """Refuse a dotted key that nothing reads. A whole section may be for the user's own stages."""
    refuse_old_params(values)
    for name in BUILT_IN:
        find_architecture(name, None)
    for name in own_modules(Path.cwd()):
        if _unknown(values, any_section):  # no more than need be, as a file may be unfinished
            import_own(name, Path.cwd())
    for key in _unknown(values, any_section):
        section, _, name = key.partition(".")
        close = get_close_matches(name, _known_keys().get(section, []), n=1)
        raise M2TSError(f"{key} is not a param" + "".join(f"; did you mean {c}?" for c in close))


def _unknown(values: Mapping[str, object], any_section: bool) -> list[str]:
    known = _known_keys()
    return [
        key
        for key in values
        for section, name, *_ in [[*key.split("."), ""]]
        if (any_section or section in known) and name not in known.get(section, ())
    ]


def _known_keys() -> dict[str, list[str]]:
    known: dict[str, list[str]] = {}
    for kind in _descendants(Section):
        known.setdefault(getattr(kind, "section", ""), []).extend(kind.model_fields)
    return known


def _descendants(base: type[Section]) -> Iterator[type[Section]]:
    for kind in base.__subclasses__():
        yield kind
        yield from _descendants(kind)
