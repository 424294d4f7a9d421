"""Functions as lists of node labels and parents."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa

from m2ts.console import tracked
from m2ts.parallel import parallel_map
from m2ts.params import ParseParams
from m2ts.store import count_rows, read_batches, write_batches
from m2ts.syntax.javalang_trees import javalang_tree
from m2ts.syntax.languages import GRAMMARS
from m2ts.syntax.tree import ParseError, Tree
from m2ts.syntax.treesitter_trees import treesitter_tree

# A row that is dropped keeps its place, with no nodes and an error, so that tables stay aligned.
TREES = pa.schema(
    {
        "id": pa.string(),
        "labels": pa.list_(pa.string()),
        "parents": pa.list_(pa.int16()),
        "nodes": pa.int64(),
        "depth": pa.int64(),
        "error": pa.string(),
    }
)


def parse_tree(code: str, language: str, params: ParseParams) -> Tree:
    if language == "java" and params.java_parser == "javalang":
        tree = javalang_tree(code, params.max_nodes)
    else:
        tree = treesitter_tree(code, GRAMMARS[language], params.max_nodes)
    if tree.nodes < 2:
        raise ParseError("fewer than two nodes")
    return tree


def parse_trees(
    code: Sequence[str], languages: Sequence[str], params: ParseParams
) -> dict[str, pa.Array]:
    rows: list[tuple[object, ...]] = []
    for text, language in zip(code, languages, strict=True):
        try:
            rows.append((*parse_tree(text, language, params), None))
        except ParseError as error:
            rows.append(([], [], 0, 0, str(error)))
    columns = zip(list(TREES)[1:], zip(*rows, strict=True), strict=True)
    return {field.name: pa.array(values, field.type) for field, values in columns}


def write_trees(pairs: Path, params: ParseParams, out: Path) -> None:
    chunks = read_batches(pairs, "id", "language", "code")
    batches = parallel_map(partial(_tree_batch, params=params), chunks)
    write_batches(out, TREES, tracked(batches, "Parsing", count_rows(pairs)))


def _tree_batch(pairs: pa.RecordBatch, params: ParseParams) -> pa.RecordBatch:
    columns = parse_trees(pairs["code"].to_pylist(), pairs["language"].to_pylist(), params)
    return pa.record_batch({"id": pairs["id"]} | columns, TREES)
