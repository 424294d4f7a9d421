import numpy as np
import pyarrow as pa
from support import pairs

from m2ts.features.batch import HINT_MARKS
from m2ts.retrieval.hints import Retriever
from m2ts.retrieval.index import Index, count_terms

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


def test_hints_mark_the_words_that_need_editing(tmp_path):
    counts = count_terms(["int getWidth() { return width; }"], ["getWidth"])
    Retriever(Index.of(counts), pa.array([["get", "the", "width"]])).write(tmp_path)
    query = ["int getDepth() { return depth; }"], ["getDepth"]
    found = Retriever.read(tmp_path).look_up(*query, wanted=2, own_rows=np.array([-1]))
    assert found["hints"].to_pylist() == [["<s>", "get", "the", "width", "</s>"]]
    marks = np.unravel_index(found["marks"].to_pylist()[0], tuple(HINT_MARKS.values()))
    assert marks[-1].tolist() == [0, 3, 0, 2, 0]  # in both functions, neither, the neighbour alone
