"""Functions and summaries as lists of subtokens and words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from m2ts.console import tracked
from m2ts.parallel import parallel_map
from m2ts.params import SubtokenParams
from m2ts.ragged import offsets_of, spans
from m2ts.store import count_rows, read_batches, write_batches, write_json
from m2ts.syntax.subtokens import CODE_TOKEN, split_identifier, summary_words
from m2ts.vocabulary import Vocabularies

WORDS = pa.list_(pa.string())
TOKENS = pa.schema(
    {
        "id": pa.string(),
        "split": pa.string(),
        "language": pa.string(),
        "code": WORDS,
        "identifiers": WORDS,  # for each subtoken, the whole token that it is part of
        "code_length": pa.int64(),  # before the cut
        "summary": WORDS,
        "summary_length": pa.int64(),
    }
)


def split_code(code: Sequence[str], max_code: int) -> dict[str, pa.Array]:
    tokens = pa.array([CODE_TOKEN.findall(text) for text in code], WORDS)
    # Each distinct token is split once.
    encoded = tokens.flatten().dictionary_encode()
    distinct = encoded.dictionary.to_pylist()
    parts = pa.array([split_identifier(token) for token in distinct], WORDS).take(encoded.indices)
    starts = parts.offsets.to_numpy()[tokens.offsets.to_numpy()]
    lengths = np.diff(starts)
    kept_lengths = np.minimum(lengths, max_code)
    kept, offsets = spans(starts[:-1], kept_lengths), offsets_of(kept_lengths).astype(np.int32)
    wholes = encoded.indices.take(pc.list_parent_indices(parts).take(kept))
    lowered = pa.array([token.lower() for token in distinct], pa.string())
    return {
        "code": pa.ListArray.from_arrays(offsets, parts.flatten().take(kept)),
        "identifiers": pa.ListArray.from_arrays(offsets, lowered.take(wholes)),
        "code_length": pa.array(lengths, pa.int64()),
    }


def write_tokens(pairs: Path, params: SubtokenParams, out: Path) -> Vocabularies:
    """Write every pair's tokens, and the vocabularies of the training pairs."""
    counts: dict[str, Counter[str]] = {"code": Counter(), "summary": Counter()}
    chunks = read_batches(pairs, "id", "split", "language", "code", "summary")

    def counted() -> Iterator[pa.RecordBatch]:
        for batch in parallel_map(partial(_token_batch, params=params), chunks):
            is_train = pc.equal(batch["split"], "train")
            for column, counter in counts.items():
                words, times = batch[column].filter(is_train).flatten().value_counts().flatten()
                counter.update(dict(zip(words.to_pylist(), times.to_pylist(), strict=True)))
            yield batch

    write_batches(
        out / "tokens.parquet", TOKENS, tracked(counted(), "Splitting", count_rows(pairs))
    )
    write_json(out / "distinct.json", {column: len(counter) for column, counter in counts.items()})
    vocabularies = Vocabularies.of(counts["code"], counts["summary"], params)
    vocabularies.write(out / "vocabulary.json")
    return vocabularies


def _token_batch(pairs: pa.RecordBatch, params: SubtokenParams) -> pa.RecordBatch:
    words = pa.array([summary_words(summary) for summary in pairs["summary"].to_pylist()], WORDS)
    columns = split_code(pairs["code"].to_pylist(), params.max_code)
    columns |= {"summary": words, "summary_length": words.value_lengths().cast(pa.int64())}
    return pa.record_batch({name: pairs[name] for name in pairs.schema.names} | columns, TOKENS)
