"""A frozen BERT, of which a model keeps a copy so that it can embed new labels offline."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer

from m2ts.params import Precision
from m2ts.runtime.device import dtype_for, pick_device
from m2ts.runtime.pretrained import TOKENIZER, opened, save_tokenizer
from m2ts.store import read_json

LABEL_SUBWORDS = 32  # the most of a text that it reads
SUBWORDS_AT_ONCE = 4096


def save_bert(model: str, folder: Path, *, with_weights: bool) -> None:
    with opened(model, "embed.model") as source:
        config = source.load("AutoConfig")
        if config.model_type != "bert":
            raise ValueError(f"it is a {config.model_type}, not a BERT")
        config.save_pretrained(folder)
        if with_weights:
            source.weights("BertModel", add_pooling_layer=False).save_pretrained(folder)
            save_tokenizer(source.load("BertTokenizer"), folder, LABEL_SUBWORDS)


class Bert:
    def __init__(self, folder: Path, precision: Precision) -> None:
        self.folder, self.precision = folder, precision
        self.width: int = read_json(folder / "config.json")["hidden_size"]

    @torch.inference_mode()
    def mean_states(self, texts: Sequence[str]) -> np.ndarray:
        """The last layer's, over each text's subwords: [texts, width] in float16."""
        vectors = np.empty((len(texts), self.width), np.float16)
        subwords = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts)]
        lengths = np.array([len(ids) for ids in subwords])
        # Texts of one length go together, so nothing is padded.
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            for part in np.array_split(rows, -(-len(rows) * length // SUBWORDS_AT_ONCE)):
                ids = torch.tensor([subwords[row] for row in part], device=self._model.device)
                states = self._model(ids).last_hidden_state[:, 1:-1]  # without [CLS] and [SEP]
                vectors[part] = states.float().mean(1).cpu().numpy()
        return vectors

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer.from_file(str(self.folder / TOKENIZER))

    @cached_property
    def _model(self) -> Any:
        device = pick_device()
        with opened(str(self.folder), "the BERT in") as source:
            bert = source.weights(
                "BertModel",
                add_pooling_layer=False,
                attn_implementation="eager",
                dtype=dtype_for(self.precision, device),
                use_safetensors=True,
            )
        return bert.to(device).eval()
