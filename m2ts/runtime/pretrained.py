"""Fetching pretrained models, in the forms that a model folder keeps them in."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import save_file
from torch import nn

from m2ts.errors import M2TSError
from m2ts.params import EmbedParams
from m2ts.runtime.hub import locate
from m2ts.store import write_json

SHAPE, TOKENIZER, WEIGHTS = "shape.json", "tokenizer.json", "model.safetensors"
LABEL_PIECES = 32  # the most of a node label that BERT reads
# What model/llama.py takes for granted.
PLAIN_LLAMA = {
    "model_type": "llama",
    "hidden_act": "silu",
    "attention_bias": False,
    "mlp_bias": False,
    "tie_word_embeddings": True,
    "rope_type": "default",
}


@dataclass(frozen=True)
class LlamaShape:
    layers: int
    heads: int
    key_heads: int  # each serves a group of query heads
    head_size: int
    epsilon: float
    rotary_base: float


def transformers_library() -> Any:
    import transformers  # slow to import, and random vectors have no use for it

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


@contextmanager
def _loading(key: str, model: str) -> Iterator[tuple[Any, Callable[..., Any]]]:
    """transformers, and a function that loads one of its classes from the model's pinned commit."""
    name, commit = locate(model)

    def load(kind: Any, **options: Any) -> Any:
        return kind.from_pretrained(name, revision=commit, trust_remote_code=False, **options)

    try:
        yield transformers_library(), load
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise M2TSError(f"{key} {model} cannot be loaded: {error}") from error


def _whole(loaded: tuple[Any, dict[str, Any]]) -> Any:
    """A model, unless transformers has filled in for missing weights with random ones."""
    model, report = loaded
    if missing := sorted(report["missing_keys"]):
        raise ValueError(f"it lacks {len(missing)} of its tensors, {missing[0]} among them")
    return model


def save_bert(params: EmbedParams, folder: Path) -> None:
    """Keep a copy of the BERT, with which a model can embed new labels offline."""
    with _loading("embed.model", params.model) as (library, load):
        config = load(library.AutoConfig)
        if config.model_type != "bert":
            raise ValueError(f"it is a {config.model_type}, not a BERT")
        config.save_pretrained(folder)
        if params.vectors == "bert":
            bert = _whole(
                load(library.BertModel, add_pooling_layer=False, output_loading_info=True)
            )
            bert.save_pretrained(folder)
            tokenizer = load(library.BertTokenizer).backend_tokenizer
            tokenizer.no_padding()
            tokenizer.enable_truncation(LABEL_PIECES)
            tokenizer.save(str(folder / TOKENIZER), pretty=False)


def save_llama(model: str, folder: Path) -> None:
    """Keep a copy of an adviser. Its pieces move up by one, which frees 0 for padding."""
    with _loading("adviser.model", model) as (library, load):
        config = load(library.AutoConfig)
        settings = config.to_dict() | (getattr(config, "rope_parameters", None) or {})
        for name, needed in PLAIN_LLAMA.items():
            if settings.get(name) != needed:
                raise ValueError(f"its {name} is {settings.get(name)}, and must be {needed}")
        weights = _whole(load(library.LlamaModel, output_loading_info=True)).state_dict()
        tokenizer = load(library.AutoTokenizer).backend_tokenizer
    shape = LlamaShape(
        config.num_hidden_layers,
        config.num_attention_heads,
        config.num_key_value_heads,
        config.head_dim,
        config.rms_norm_eps,
        settings["rope_theta"],
    )
    write_json(folder / SHAPE, asdict(shape))
    weights["embed_tokens.weight"] = nn.functional.pad(weights["embed_tokens.weight"], (0, 0, 1, 0))
    save_file(weights, folder / WEIGHTS)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
