"""Fetching pretrained models, in the forms that a model folder keeps them in."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from m2ts.errors import M2TSError
from m2ts.runtime.hub import locate

TOKENIZER = "tokenizer.json"


def transformers_library() -> Any:
    import transformers  # slow to import, and many models have no use for it

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


class Pretrained:
    """A folder, or a model on huggingface.co at its pinned commit. None of its code is run."""

    def __init__(self, model: str) -> None:
        self._name, self._commit = locate(model)

    def load(self, kind: str, **options: Any) -> Any:
        """As the class of transformers that has this name."""
        return getattr(transformers_library(), kind).from_pretrained(
            self._name, revision=self._commit, trust_remote_code=False, **options
        )

    def weights(self, kind: str, **options: Any) -> Any:
        """The model, unless transformers has had to fill in for some weights with random ones."""
        model, report = self.load(kind, output_loading_info=True, **options)
        if missing := sorted(report["missing_keys"]):
            raise ValueError(f"it lacks {len(missing)} of its tensors, {missing[0]} among them")
        return model


@contextmanager
def opened(model: str, key: str) -> Iterator[Pretrained]:
    """A model, whose faults are told as those of the param that names it."""
    try:
        yield Pretrained(model)
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise M2TSError(f"{key} {model} cannot be loaded: {error}") from error


def save_tokenizer(tokenizer: Any, folder: Path, longest: int | None = None) -> None:
    backend = tokenizer.backend_tokenizer
    backend.no_padding()
    backend.enable_truncation(longest) if longest else backend.no_truncation()
    backend.save(str(folder / TOKENIZER), pretty=False)


def save_language_model(model: str, key: str, folder: Path) -> None:
    with opened(model, key) as source:
        source.weights("AutoModelForCausalLM").save_pretrained(folder)
        save_tokenizer(source.load("AutoTokenizer"), folder)
