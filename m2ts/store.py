"""The pipeline's files: Parquet and arrays, streamed a chunk at a time, and JSON."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from hashlib import file_digest
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

CHUNK_ROWS = 2048


def read_batches(path: Path, *columns: str) -> Iterator[pa.RecordBatch]:
    with pq.ParquetFile(path, pre_buffer=False) as file:
        yield from file.iter_batches(CHUNK_ROWS, columns=columns or None, use_threads=False)


def read_columns(path: Path, *columns: str) -> pa.Table:
    with pq.ParquetFile(path) as file:
        return file.read(columns or None)


def count_rows(path: Path) -> int:
    return pq.read_metadata(path).num_rows


def write_batches(path: Path, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with pq.ParquetWriter(path, schema, write_statistics=False) as writer:
        for batch in batches:
            writer.write(batch)


def write_table(path: Path, table: pa.Table) -> None:
    write_batches(path, table.schema, [table])


def write_arrays(folder: Path, parts: Iterable[tuple[str, np.ndarray]]) -> None:
    """Append each part to the .npy file of its name."""
    folder.mkdir(parents=True, exist_ok=True)
    files: dict[str, tuple[IO[bytes], np.dtype, list[int]]] = {}
    with ExitStack() as stack:
        for name, part in parts:
            if name not in files:
                opened = stack.enter_context((folder / f"{name}.npy").open("wb"))
                files[name] = opened, part.dtype, [0, *part.shape[1:]]
                _write_header(*files[name])
            file, dtype, shape = files[name]
            file.write(part.astype(dtype, casting="same_kind", copy=False).tobytes())
            shape[0] += len(part)
        for written in files.values():
            _write_header(*written)


def _write_header(file: IO[bytes], dtype: np.dtype, shape: list[int]) -> None:
    # NumPy pads the header so that the length can be rewritten in place.
    file.seek(0)
    layout = {"descr": np.lib.format.dtype_to_descr(dtype), "fortran_order": False}
    np.lib.format.write_array_header_1_0(file, layout | {"shape": tuple(shape)})


def read_arrays(folder: Path) -> dict[str, np.ndarray]:
    """Mapped, not loaded."""
    return {file.stem: np.asarray(np.load(file, mmap_mode="r")) for file in folder.glob("*.npy")}


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, value: Any) -> None:
    write_lines(path, [json.dumps(value, indent=2, ensure_ascii=False)])


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)
