"""M2TS: multi-scale, multi-modal source code summarisation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from m2ts.errors import M2TSError
from m2ts.version import __version__ as __version__

if TYPE_CHECKING:
    from m2ts.summarizer import Summarizer, Summary

__all__ = ["M2TSError", "Summarizer", "Summary"]


def __getattr__(name: str) -> Any:
    # Importing torch takes a second, which most commands and stages have no use for.
    if name in __all__:
        return getattr(import_module("m2ts.summarizer"), name)
    raise AttributeError(f"module 'm2ts' has no attribute {name!r}")
