"""Many functions' subtokens at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from m2ts.ragged import offsets_of, spans
from m2ts.syntax.subtokens import CODE_TOKEN, split_identifier

WORDS = pa.list_(pa.string())


class SplitCode(NamedTuple):
    subtokens: pa.ListArray
    wholes: pa.ListArray  # for each subtoken, the token that it is part of
    lengths: np.ndarray  # before the cut


def split_code(code: Sequence[str], limit: int) -> SplitCode:
    tokens = pa.array([CODE_TOKEN.findall(text) for text in code], WORDS)
    # Each distinct token is split once.
    encoded = tokens.flatten().dictionary_encode()
    distinct = encoded.dictionary.to_pylist()
    parts = pa.array([split_identifier(token) for token in distinct], WORDS).take(encoded.indices)
    starts = parts.offsets.to_numpy()[tokens.offsets.to_numpy()]
    lengths = np.diff(starts)
    kept_lengths = np.minimum(lengths, limit)
    kept, offsets = spans(starts[:-1], kept_lengths), offsets_of(kept_lengths).astype(np.int32)
    wholes = encoded.indices.take(pc.list_parent_indices(parts).take(kept))
    lowered = pa.array([token.lower() for token in distinct], pa.string())
    return SplitCode(
        pa.ListArray.from_arrays(offsets, parts.flatten().take(kept)),
        pa.ListArray.from_arrays(offsets, lowered.take(wholes)),
        lengths,
    )
