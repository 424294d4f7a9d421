"""H^(0) of Section 3.1: a frozen vector for each node label."""

from collections.abc import Callable, Sequence
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from tokenizers import Tokenizer

from m2ts.console import progress
from m2ts.params import EmbedParams
from m2ts.runtime.device import dtype_for, pick_device
from m2ts.runtime.pretrained import TOKENIZER, transformers_library
from m2ts.store import read_batches, read_json, write_table
from m2ts.syntax.subtokens import subtokens

PIECES_AT_ONCE = 4096
LABELS_AT_ONCE = 50_000


class NodeEmbedder:
    def __init__(self, folder: Path, params: EmbedParams) -> None:
        self.folder, self.params = folder, params
        self.width: int = read_json(folder / "config.json")["hidden_size"]

    def __call__(
        self, labels: Sequence[str], advance: Callable[[int], None] = lambda _: None
    ) -> np.ndarray:
        vectors = np.empty((len(labels), self.width), np.float16)
        if self.params.vectors == "random":
            for row, label in enumerate(labels):
                seed = int.from_bytes(blake2b(label.encode(), digest_size=8).digest())
                vectors[row] = np.random.default_rng(seed).standard_normal(self.width)
            advance(len(labels))
            return vectors
        texts = [" ".join(subtokens(label)) for label in labels]
        pieces = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts)]
        lengths = np.array([len(ids) for ids in pieces])
        # Labels of one length go together, so nothing is padded.
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            for part in np.array_split(rows, -(-len(rows) * length // PIECES_AT_ONCE)):
                vectors[part] = self._pool([pieces[row] for row in part])
                advance(len(part))
        return vectors

    @torch.inference_mode()
    def _pool(self, pieces: list[list[int]]) -> np.ndarray:
        states = self._bert(torch.tensor(pieces, device=self._bert.device)).last_hidden_state
        return states[:, 1:-1].float().mean(1).cpu().numpy()  # without [CLS] and [SEP]

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer.from_file(str(self.folder / TOKENIZER))

    @cached_property
    def _bert(self) -> Any:
        device = pick_device()
        bert = transformers_library().BertModel.from_pretrained(
            self.folder,
            add_pooling_layer=False,
            attn_implementation="eager",
            dtype=dtype_for(self.params.precision, device),
            local_files_only=True,
            use_safetensors=True,
        )
        return bert.to(device).eval()


def write_label_vectors(trees: Path, params: EmbedParams, out: Path) -> int:
    """Embed each distinct label once, with the BERT saved in `out`. Return their number."""
    distinct: dict[str, None] = {}
    for batch in read_batches(trees, "labels"):
        distinct |= dict.fromkeys(batch["labels"].flatten().unique().to_pylist())
    labels = list(distinct)
    embed = NodeEmbedder(out / "bert", params)
    write_table(out / "labels.parquet", pa.table({"label": labels}))
    shape = len(labels), embed.width
    vectors = np.lib.format.open_memmap(out / "vectors.npy", "w+", np.float16, shape)
    with progress("Embedding labels", len(labels)) as advance:
        for start in range(0, len(labels), LABELS_AT_ONCE):
            part = slice(start, start + LABELS_AT_ONCE)
            vectors[part] = embed(labels[part], advance)
    vectors.flush()
    return len(labels)
