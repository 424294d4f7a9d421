"""Sentence-BERT similarity: how near a summary's meaning is to its reference's.

Nothing that writes or picks a summary may use this encoder, or it would be marking its own work.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from m2ts.console import tracked
from m2ts.errors import M2TSError
from m2ts.runtime.hub import PINNED
from m2ts.runtime.pretrained import opened

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
COMMIT = PINNED[ENCODER]
FILES = ("config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors")
TEXTS_AT_ONCE = 32


class SentenceEncoder:
    """It is loaded when first needed, and embeds no text twice."""

    def __init__(self) -> None:
        self._directions: dict[str, np.ndarray] = {}

    def cosines(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        """Of each prediction with its reference. An empty text scores 0."""
        self._embed(list(dict.fromkeys(t for t in chain(*pairs) if t not in self._directions)))
        direction = self._directions
        return np.array([direction[a] @ direction[b] if a and b else 0 for a, b in pairs], float)

    def _embed(self, texts: list[str]) -> None:
        tokenizer, model = self._loaded
        # Texts of like length go together, so that little is padded.
        texts = sorted(texts, key=lambda text: len(tokenizer.tokenize(text)))
        starts = range(0, len(texts), TEXTS_AT_ONCE)
        for part in tracked((texts[n : n + TEXTS_AT_ONCE] for n in starts), "sbert", len(texts)):
            batch = tokenizer(part, padding=True, truncation=True, return_tensors="pt")
            states = model(**batch).last_hidden_state  # [texts, subwords, width]
            sums = (states * batch["attention_mask"].unsqueeze(2)).sum(1)
            directions = sums / sums.norm(dim=1, keepdim=True)
            self._directions.update(zip(part, directions.numpy(), strict=True))

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        _download()
        with opened(ENCODER, "its encoder") as source:
            tokenizer = source.load("BertTokenizer", local_files_only=True)
            model = source.weights("BertModel", add_pooling_layer=False, local_files_only=True)
        return tokenizer, model.requires_grad_(False)


def _download() -> None:
    import huggingface_hub as hub  # slow to import

    try:
        for file in FILES:
            if not isinstance(hub.try_to_load_from_cache(ENCODER, file, revision=COMMIT), str):
                # With no network this fails at once, where a download retries for half a minute.
                hub.get_hf_file_metadata(hub.hf_hub_url(ENCODER, file, revision=COMMIT))
                hub.hf_hub_download(ENCODER, file, revision=COMMIT)
    except Exception as error:  # the hub's HTTP client has its own, and varies with its release
        raise M2TSError(f"{ENCODER} is not cached and cannot be downloaded: {error}") from error
