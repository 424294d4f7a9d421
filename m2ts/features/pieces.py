"""Code and words in the pieces that an adviser reads."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from tokenizers import Tokenizer

from m2ts.console import tracked
from m2ts.features.batch import WORD_PIECES
from m2ts.ragged import Ragged
from m2ts.runtime.pretrained import TOKENIZER
from m2ts.store import count_rows, read_batches, write_batches
from m2ts.syntax.subtokens import CODE_TOKEN
from m2ts.vocabulary import BOS, EOS, SPECIALS

PIECES = pa.schema({"pieces": pa.list_(pa.int32())})
# Gaps that programmers do not leave. However code was spaced, it then looks as it usually does.
NO_SPACE = re.compile(r" (?=[.,;:(\[)\]<>]|\+\+|--)|(?<=[.(\[<!@]) ")
MARKS = {SPECIALS[BOS]: "//", SPECIALS[EOS]: "\n"}  # a summary is a comment under its code
CLOSING = frozenset(".,;:!?)]}'")


class Speller:
    def __init__(self, adviser: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(adviser / TOKENIZER))

    def code(self, code: Sequence[str], most: int) -> pa.Array:
        """The first pieces of each function, then a line end."""
        texts = [NO_SPACE.sub("", " ".join(CODE_TOKEN.findall(text)[:most])) for text in code]
        [end] = self._pieces(["\n"])
        return pa.array([pieces[:most] + end for pieces in self._pieces(texts)], PIECES[0].type)

    def words(self, words: Sequence[str]) -> np.ndarray:
        """[words, WORD_PIECES], with zeros after a word's last piece."""
        texts = [MARKS.get(word, word if word in CLOSING else f" {word}") for word in words]
        pieces = Ragged.from_arrow(pa.array(self._pieces(texts), PIECES[0].type))
        return pieces.heads(np.arange(len(words)), WORD_PIECES).padded(WORD_PIECES)

    def _pieces(self, texts: list[str]) -> list[list[int]]:
        encodings = self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        return [[piece + 1 for piece in encoding.ids] for encoding in encodings]


def write_pieces(pairs: Path, speller: Speller, most: int, out: Path) -> None:
    batches = (
        pa.record_batch([speller.code(batch["code"].to_pylist(), most)], PIECES)
        for batch in read_batches(pairs, "code")
    )
    write_batches(out, PIECES, tracked(batches, "Spelling", count_rows(pairs)))
