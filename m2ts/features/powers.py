"""The scales of each tree: powers of its adjacency matrix, normalised by Eq. 16."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np
from scipy import sparse

from m2ts.console import tracked
from m2ts.parallel import parallel_map
from m2ts.ragged import Ragged, offsets_of
from m2ts.store import count_rows, read_batches

# The matrices are symmetric, so only cells with row <= column are stored.
CELL = np.dtype([("row", "<u2"), ("column", "<u2"), ("weight", "<f4")])


def walk_counts(parents: Ragged, scales: int) -> list[sparse.csr_array]:
    """A^1 to A^scales for many trees at once, as block-diagonal matrices."""
    size = len(parents.values)
    children = np.flatnonzero(parents.values >= 0).astype(np.int32)
    above = (parents.values + parents.offsets[parents.owners])[children].astype(np.int32)
    edges = sparse.csr_array((np.ones(len(children), np.float32), (children, above)), (size, size))
    powers = [edges + edges.T]
    while len(powers) < scales:
        powers.append(powers[-1] @ powers[0])
    return powers


def adjacency_powers(parents: Ragged, scales: int) -> list[Ragged]:
    """For each scale, the cells of each tree."""
    size, owners = len(parents.values), parents.owners
    place_in_tree = (np.arange(size) - parents.offsets[owners]).astype(np.uint16)
    identity = sparse.eye_array(size, dtype=np.float32, format="csr")
    normalised = []
    for power in walk_counts(parents, scales):
        looped = power + identity
        scale = (looped @ np.ones(size, np.float32)) ** -0.5
        entries = looped.tocoo(copy=False)
        upper = np.flatnonzero(entries.row <= entries.col)
        rows, columns = entries.row[upper], entries.col[upper]
        cells = np.empty(len(upper), CELL)
        cells["row"], cells["column"] = place_in_tree[rows], place_in_tree[columns]
        cells["weight"] = scale[rows] * entries.data[upper] * scale[columns]  # Eq. 16
        normalised.append(Ragged(cells, np.searchsorted(rows, parents.offsets)))
    return normalised


def dense(cells: Ragged, width: int) -> np.ndarray:
    matrices = np.zeros((len(cells), width, width), np.float32)
    trees, rows, columns = cells.owners, cells.values["row"], cells.values["column"]
    matrices[trees, rows, columns] = matrices[trees, columns, rows] = cells.values["weight"]
    return matrices


def write_powers(trees: Path, scales: int, out: Path) -> None:
    """Write a pair of .npy files for each scale, which training maps instead of loading."""
    out.mkdir(parents=True, exist_ok=True)
    batches = tracked(read_batches(trees, "parents"), "Powers", count_rows(trees))
    forests = (Ragged.from_arrow(batch["parents"]) for batch in batches)
    lengths: list[list[np.ndarray]] = [[] for _ in range(scales)]
    with ExitStack() as stack:
        files = [stack.enter_context(_paths(out, k)[0].open("wb")) for k in range(scales)]
        for file in files:
            _write_header(file, 0)
        for powers in parallel_map(partial(adjacency_powers, scales=scales), forests, threads=True):
            for file, parts, power in zip(files, lengths, powers, strict=True):
                file.write(power.values.data)
                parts.append(power.lengths)
        for k, (file, parts) in enumerate(zip(files, lengths, strict=True)):
            offsets = offsets_of(np.concatenate(parts))
            _write_header(file, int(offsets[-1]))
            np.save(_paths(out, k)[1], offsets)


def read_powers(folder: Path, scales: int) -> list[Ragged]:
    return [
        Ragged(*(np.asarray(np.load(path, mmap_mode="r")) for path in _paths(folder, k)))
        for k in range(scales)
    ]


def _paths(folder: Path, k: int) -> tuple[Path, Path]:
    return folder / f"{k + 1}.cells.npy", folder / f"{k + 1}.offsets.npy"


def _write_header(file: IO[bytes], cells: int) -> None:
    # NumPy pads the header so that the length can be rewritten in place.
    file.seek(0)
    header = {"descr": CELL.descr, "fortran_order": False, "shape": (cells,)}
    np.lib.format.write_array_header_1_0(file, header)
