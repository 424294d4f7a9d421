import numpy as np
import pyarrow as pa
from support import pairs

from m2ts.corpus.parsed import Rows
from m2ts.inputs.retrieved import RetrievedSummaries
from m2ts.retrieval.index import Index, count_terms
from m2ts.retrieval.retriever import Retriever

CODE = list(dict.fromkeys(row["code"] for row in pairs(100)))
COUNTS = count_terms(CODE, ["f"] * len(CODE))


def test_search_agrees_with_brute_force_and_never_finds_the_row_itself():
    index, own = Index.of(COUNTS), np.arange(len(CODE))
    rows, cosines = index.search(COUNTS, 3, own)
    everything = (index.vectors @ index.vectors.T).toarray()
    np.fill_diagonal(everything, 0)
    np.testing.assert_allclose(cosines, -np.sort(-everything)[:, :3], atol=1e-5)
    assert not (rows == own[:, None]).any()
    assert index.search(COUNTS, 1, np.full(len(CODE), -1))[0].ravel().tolist() == own.tolist()


def test_retrieved_words_are_marked_where_they_need_editing(tmp_path):
    counts = count_terms(["int getWidth() { return width; }"], ["getWidth"])
    Retriever(Index.of(counts), pa.array([["get", "the", "width"]])).write(tmp_path)
    query = pa.record_batch({"code": ["int getDepth() { return depth; }"], "name": ["getDepth"]})
    found = RetrievedSummaries({"retrieval": {"neighbours": 2}}, tmp_path).encode(Rows.of(query))
    assert found["words"].to_pylist() == [["<s>", "get", "the", "width", "</s>"]]
    assert found["in_code"].values.tolist() == [
        0,
        3,
        0,
        2,
        0,
    ]  # in both, neither, the neighbour alone
