"""The scales of each tree: powers of its adjacency matrix, normalised by Eq. 16."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field
from scipy import sparse

from m2ts.inputs.input import CUT, Encoded, Input
from m2ts.inputs.limits import TreeLimit
from m2ts.params import Section
from m2ts.ragged import Ragged, padded_width

if TYPE_CHECKING:
    from torch import Tensor

    from m2ts.corpus.parsed import Rows
    from m2ts.inputs.batch import Columns

# The matrices are symmetric, so only cells with row <= column are stored.
CELL = np.dtype([("row", "<u2"), ("column", "<u2"), ("weight", "<f4")])


class ScaleParams(Section):
    section = "msa"
    scales: Annotated[int, Field(ge=1, le=10)]


class AstGraph(Input["list[Tensor]"]):
    """For each scale, [B, n, n]."""

    name, stage, sections = "tree", "powers", (TreeLimit, ScaleParams)
    in_threads = True

    def encode(self, rows: Rows) -> Encoded:
        parents, limit = (
            Ragged.from_arrow(rows.column("parents")),
            self.settings[TreeLimit].max_nodes,
        )
        powers = adjacency_powers(parents.cropped(limit), self.settings[ScaleParams].scales)
        return {f"power{k}": cells for k, cells in enumerate(powers)} | {
            CUT: parents.lengths > limit
        }

    def collate(self, columns: Columns) -> list[Tensor]:
        powers = [columns[f"power{k}"] for k in range(self.settings[ScaleParams].scales)]
        width = padded_width(int(powers[0].values["column"].max()) + 1)
        return [columns.tensor(dense(cells, width)) for cells in powers]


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
