"""Carrying over what earlier releases stored: their params, and their model folders.

No other module knows an old name. The names here are spelt out, as they must stay what they were.
"""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from m2ts.errors import M2TSError
from m2ts.params import Params, flattened, nested
from m2ts.store import read_json, write_json

FORMAT = 3  # of model folders. Release 0.1 wrote 1, and 0.2 wrote 2.
LAST_UNPINNED = "0.2.0"  # up to which a project had its own copy of the library

RENAMED_PARAMS = {
    "adviser.model": "lm_fusion.model",
    "adviser.max_code": "lm_fusion.max_code",
    "adviser.rank": "lm_fusion.lora_rank",
    "model.ast": "model.name",
}
# A Transformer with these and no tree had no name of its own.
NEURALCODESUM = {"model.relative_positions": 32, "model.copying": True}
# What `quick` and `paper` wrote in 0.1 and 0.2, where today's may have `auto` or a better value.
OLD_PRESETS: dict[str, tuple[Any, Any]] = {
    "subtokens.max_code": (100, 150),
    "subtokens.max_summary": (50, 50),
    "subtokens.vocabulary": (50_000, 50_000),
    "subtokens.min_count": (5, 1),
    "parse.max_nodes": (48, 100),
    "model.d_model": (128, 512),
    "model.d_ff": (256, 2048),
    "model.heads": (2, 8),
    "model.head_size": (64, 64),
    "model.layers": (2, 6),
    "model.dropout": (0.1, 0.2),
    "model.copying": (True, False),
    "model.relative_positions": (0, 0),
    "train.optimizer": ("adamw", "sgd"),
    "train.learning_rate": (0.003, 0.0001),
    "train.momentum": (0.9, 0.99),
    "train.warmup": (200, 0),
    "train.schedule": ("linear", "constant"),
    "train.clip": (1.0, 0.0),
    "train.batch_size": (32, 32),
    "train.label_smoothing": (0.1, 0.0),
    "train.max_steps": (2800, None),
    "train.epochs": (6, 200),
    "train.patience": (20, 20),
    "train.select_by": ("bleu", "bleu"),
    "decode.beam": (5, 5),
    "decode.max_length": (30, 50),
}
# What a model of format 1 did for want of these params.
NO_LM_FUSION = {"lm_fusion.model": None, "lm_fusion.max_code": 64, "lm_fusion.lora_rank": 16}
# For the keys that a folder lacks, or all of them if it was never decoded.
OLD_SEARCH = {
    "beam": 5,
    "min_length": 2,
    "max_length": 30,
    "length_penalty": 1.0,
    "no_repeat": 3,
    "samples": 0,
    "splices": 0,
    "grounding": 0.0,
    "batch_size": "auto",
    "precision": "auto",
}
# Each of a Llama block's adapters served several projections, side by side.
SPLIT_ADAPTERS = {
    "project": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    "output": ["self_attn.o_proj"],
    "widen": ["mlp.gate_proj", "mlp.up_proj"],
    "narrow": ["mlp.down_proj"],
}


def renamed_params(values: Mapping[str, Any]) -> dict[str, Any]:
    """Params of 0.1 or 0.2, by dotted key, under today's names. Today's stay as they are."""
    renamed = {RENAMED_PARAMS.get(key, key): value for key, value in values.items()}
    if "model.ast" in values:
        treeless = "neuralcodesum" if NEURALCODESUM.items() <= values.items() else "v-transformer"
        renamed["model.name"] = values.get(
            "model.name", "m2ts" if values["model.ast"] else treeless
        )
    return renamed


def refuse_old_params(values: Mapping[str, object]) -> None:
    if outdated := values.keys() & RENAMED_PARAMS.keys():
        raise M2TSError(f"{min(outdated)} is a param of an earlier release; run `m2ts upgrade`")


def upgraded_params(values: Mapping[str, Any], presets: Params) -> dict[str, Any]:
    """A project's params. What the user left as an old preset had it follows today's `presets`."""
    renamed = renamed_params(values)
    if "model.defaults" in values or "model.ast" not in values:  # they are of 0.3 or later
        return renamed
    quick, paper = ({key: both[side] for key, both in OLD_PRESETS.items()} for side in (0, 1))
    old = max(quick, paper, key=lambda one: sum(values.get(key) == one[key] for key in one))
    new = presets["paper" if old is paper else "quick"]
    if renamed["model.name"] == "neuralcodesum":
        old = old | NEURALCODESUM
    return new | {k: v for k, v in renamed.items() if k not in old or v != old[k]}


def upgraded_row(row: Mapping[str, Any], params: Mapping[str, Any]) -> dict[str, Any]:
    """A suite's row, in a project whose params have been upgraded."""
    if "model.ast" in row and params["model.name"] == "neuralcodesum":
        # These were the project's own values, which another architecture's `auto` is not.
        row = {k: v for k, v in NEURALCODESUM.items() if params[k] == "auto"} | dict(row)
    return renamed_params(row)


def migrate_model(old: Path, params: Params, new: Path) -> Params:
    """Write the weights, parts and search of a folder of format 1 or 2 in `new`, as format 3."""
    from safetensors.torch import load_file, save_file  # torch is slow to import

    params = nested(NO_LM_FUSION | renamed_params(flattened(params)))
    shutil.copytree(old / "parts/bert", new / "parts/bert", copy_function=shutil.copyfile)
    search = read_json(old / "search.json")["decode"] if (old / "search.json").exists() else {}
    write_json(new / "search.json", {"decode": OLD_SEARCH | search})
    if (retrieval := old / "parts/retrieval").exists():
        shutil.copytree(retrieval, new / "parts/retrieval", copy_function=shutil.copyfile)
        index = load_file(retrieval / "index.safetensors")
        index["idf"] = index.pop("rarity")
        save_file(index, new / "parts/retrieval/index.safetensors")
    weights = load_file(old / "model.safetensors")
    if params["lm_fusion"]["model"]:
        frozen = load_file(old / "parts/adviser/model.safetensors")
        frozen["embed_tokens.weight"] = frozen["embed_tokens.weight"][1:].clone()  # 0 was padding
        write_json(new / "parts/lm/config.json", _llama_config(old / "parts/adviser", frozen))
        save_file(frozen, new / "parts/lm/model.safetensors", {"format": "pt"})
        shutil.copyfile(old / "parts/adviser/tokenizer.json", new / "parts/lm/tokenizer.json")
        weights = _with_split_adapters(weights, frozen)
    save_file({_renamed(name, params): w for name, w in weights.items()}, new / "model.safetensors")
    return params


def _renamed(weight: str, params: Params) -> str:
    """The decoder's parts lay side by side, and now LM fusion wraps copying, which wraps it."""
    copying = "decoder." + "inner." * bool(params["lm_fusion"]["model"])
    words = copying + "inner." * params["model"]["copying"]
    prefixes = {
        "summary_embedding.": f"{words}embedding.",
        "decoder.": f"{words}stack.",
        "output.": f"{words}output.",
        "pointer.": copying,
        "hint_encoder.marks.": "neighbour_encoder.features.",
        "hint_encoder.": "neighbour_encoder.",
        "adviser.trust.": "decoder.gates.",
        "adviser.by_pieces": "decoder.by_subwords",
        "adviser.": "decoder.",
    }
    old = next((prefix for prefix in prefixes if weight.startswith(prefix)), "")
    return prefixes.get(old, "") + weight.removeprefix(old)


def _with_split_adapters(weights: dict[str, Any], frozen: dict[str, Any]) -> dict[str, Any]:
    """peft has an adapter for each projection. Those that shared a `down` each get a copy."""
    split = {name: weight for name, weight in weights.items() if ".llama." not in name}
    for name, up in weights.items():
        if found := re.fullmatch(r"(adviser\.llama\.blocks\.(\d+)\.(\w+))\.up", name):
            projections = [f"layers.{found[2]}.{one}" for one in SPLIT_ADAPTERS[found[3]]]
            shares = up.T.split([len(frozen[f"{one}.weight"]) for one in projections])
            for projection, share in zip(projections, shares, strict=True):
                lora = f"adviser.lm.model.{projection}.lora"
                split[f"{lora}_A.default.weight"] = weights[f"{found[1]}.down.weight"].clone()
                split[f"{lora}_B.default.weight"] = share.contiguous().clone()
    return split


def _llama_config(part: Path, frozen: dict[str, Any]) -> dict[str, Any]:
    shape = read_json(part / "shape.json")
    vocabulary, width = frozen["embed_tokens.weight"].shape
    return {
        "model_type": "llama",
        "tie_word_embeddings": True,
        "vocab_size": vocabulary,
        "hidden_size": width,
        "intermediate_size": len(frozen["layers.0.mlp.up_proj.weight"]),
        "num_hidden_layers": shape["layers"],
        "num_attention_heads": shape["heads"],
        "num_key_value_heads": shape["key_heads"],
        "head_dim": shape["head_size"],
        "rms_norm_eps": shape["epsilon"],
        "rope_parameters": {"rope_type": "default", "rope_theta": shape["rotary_base"]},
    }
