"""What sets each baseline apart, and that all nine systems learn and run by their name alone."""

import numpy as np
import pytest
import torch
from support import STAGES, m2ts, path_without_java, read_jsonl, run_stage, set_params, tiny_params
from tiny_model import CPU, Tiny

from m2ts.decoding.params import DecodeParams
from m2ts.decoding.predict import predict
from m2ts.inputs.ast_nodes import AstWords
from m2ts.inputs.ast_paths import AstPaths, PathParams, leaf_paths
from m2ts.inputs.batch import Batch, Update
from m2ts.inputs.sbt import TypeSbt, ValueSbt, traversal
from m2ts.inputs.summaries import Summaries
from m2ts.inputs.token_structure import TokenStructure
from m2ts.inputs.words import LexerTokens, NameWords
from m2ts.models import mmtrans, sg_trans
from m2ts.models.registry import TABLE_2
from m2ts.nn.attention import KeyValues
from m2ts.nn.gcn import GraphLayer
from m2ts.nn.layers import Dropout
from m2ts.nn.params import TransformerParams
from m2ts.runtime.processes import ProcessGroup
from m2ts.runtime.weights import parameter_counts
from m2ts.store import read_json
from m2ts.syntax.data_flow import data_flow
from m2ts.syntax.literals import subtokens_without_literals
from m2ts.syntax.tree import Tree
from m2ts.training.params import TrainParams
from m2ts.training.trainer import Trainer

each_system = pytest.mark.parametrize("name", TABLE_2)


def tiny(name, **settings):
    return Tiny({"model.name": name} | settings)


def logits(system, batch, kind=None, changed=None):
    return system.model(Batch(batch.collated | ({kind: changed} if kind else {})))[0].logits


def collated(name, kind, code):
    return tiny(name).read(code).batch(np.array([0]), CPU, torch.float32)[kind]


def strings(name, kind, code, column="words"):
    features = tiny(name).read(code).features[kind]
    return [features.strings[place] for place in features[column].values]


def tree_of(*nodes):
    return Tree.of([(kind, value, parent, 0, 0) for kind, value, parent in nodes])


def test_code_nn_sees_no_order_among_the_tokens():
    system = tiny("code-nn")
    batch = system.batch(2)
    code = batch[LexerTokens]
    ids, count = code.ids.clone(), code.packing.lengths[0]
    ids[0, :count] = ids[0, torch.randperm(count)]
    assert not ids.equal(code.ids)
    shuffled = logits(system, batch, LexerTokens, code._replace(ids=ids))
    torch.testing.assert_close(shuffled, logits(system, batch))
    assert strings("code-nn", LexerTokens, "void getA() {}") == "void getA ( ) { }".split()


def test_deepcoms_sbt_has_four_tokens_a_node_and_no_names():
    tree = tree_of(("A", "", -1), ("B", "x", 0), ("C", "y", 0))
    assert " ".join(traversal(tree, TypeSbt.label)) == "( A ( B ) B ( C ) C ) A"
    for code in ("int f(int NAME) { return NAME; }", "def f(NAME):\n    return NAME"):
        a, b = (strings("hybrid-deepcom", TypeSbt, code.replace("NAME", n)) for n in ("a", "bigB"))
        assert a == b


def test_deepcom_reads_backwards_and_then_an_end_mark():
    system, read = tiny("hybrid-deepcom"), []
    system.model.sbt_encoder.embedding.register_forward_pre_hook(lambda _, ids: read.extend(ids))
    batch = system.batch(0, 2)
    logits(system, batch)
    sbt = batch[TypeSbt]
    for ids, own, length in zip(
        read[0].tolist(), sbt.ids.tolist(), sbt.packing.lengths, strict=True
    ):
        assert ids[: length + 1] == [*reversed(own[:length]), 3]


def test_literals_become_placeholders():
    code = r"""f("a \" 1", 'c', rb'x', 1.5e-3f, 0xFF, x1, True, _NUM, _STR)"""
    words = [word for word in subtokens_without_literals(code) if word not in "(,)"]
    assert words == "f <str> <str> <str> <num> <num> x 1 <bool> <num> <str>".split()


def test_code2seqs_paths_are_limited_in_width_and_length():
    params = PathParams(max_edges=8, max_width=2)
    siblings = [(1, 2), (1, 3), (2, 3), (2, 4), (3, 4)]
    assert leaf_paths([-1, 0, 0, 0, 0], params) == [(*pair, 0) for pair in siblings]
    for depth, paths in [(7, [(7, 8, 0)]), (8, [])]:
        assert leaf_paths([*range(-1, depth), 0], params) == paths


def test_a_path_lists_the_types_from_leaf_to_leaf():
    system, code = tiny("code2seq"), "def load_apple(door):\n    return open(door).read()"
    paths = system.read(code).batch(np.array([0]), CPU, torch.float32)[AstPaths]
    words = {name: np.array(own) for name, own in system.inputs.vocabularies.items()}
    route, (left, _) = paths.routes[paths.route_of[0, 0]], paths.ends[0, 0]
    expected = ["identifier 0", "function_definition", "parameters", "identifier 0"]
    assert words["types"][route[route > 0]].tolist() == expected
    assert words["code"][paths.subtokens[left]].tolist()[::2] == ["load", "<pad>", "<pad>"]


def test_code2seq_sees_no_order_among_the_paths_and_redraws_them():
    system = tiny("code2seq", **{"paths.max_paths": 8})
    batch = system.batch(2)
    paths, order = batch[AstPaths], torch.randperm(8)
    shuffled = paths._replace(ends=paths.ends[:, order], route_of=paths.route_of[:, order])
    torch.testing.assert_close(logits(system, batch, AstPaths, shuffled), logits(system, batch))
    first, again, later = (system.batch(2, update=Update(0, n))[AstPaths].ends for n in (0, 0, 1))
    assert first.equal(again) and not first.equal(later)
    assert len(first[0].unique(dim=0)) == 8


@torch.no_grad()
def test_the_graph_layer_sums_a_node_and_its_neighbours():
    layer, chain = GraphLayer(1), torch.tensor([[[1.0, 1, 0], [1, 1, 1], [0, 1, 1]]])
    layer.linear.weight.fill_(1)
    once = layer(torch.tensor([[[1.0], [2], [3]]]), chain)
    assert (once.ravel().tolist(), layer(once, chain).ravel().tolist()) == ([3, 6, 5], [9, 14, 11])


def test_each_subtoken_is_a_leaf_in_the_vocabulary_of_the_code():
    code = "def load_apple(): pass"
    nodes = strings("code-gnn-gru", AstWords, code, "nodes")
    assert nodes[:5] == ["function_definition", "identifier", "load", "apple", "parameters"]
    graph, words = (collated("code-gnn-gru", kind, code) for kind in (AstWords, NameWords))
    assert graph.adjacency[0, 1, :5].tolist() == [1, 1, 1, 1, 0]
    assert graph.ids[0, 2] == words.ids[0, 1] > 3


def test_mmtranss_sbt_repeats_values_and_its_hops_share_weights(monkeypatch):
    sbt = traversal(tree_of(("SimpleName", "getName", -1)), ValueSbt.label)
    assert " ".join(sbt) == "( simplename get name ) simplename get name"
    two_hops = tiny("mmtrans")
    before = logits(two_hops, two_hops.batch(0))
    monkeypatch.setattr(mmtrans, "HOPS", 3)
    three_hops = tiny("mmtrans")
    assert parameter_counts(three_hops.model) == parameter_counts(two_hops.model)
    assert not logits(three_hops, three_hops.batch(0)).allclose(before)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("int f() { int aB = c ; return d ; }", "int f ( ) { int a b = c ; return d ; }"),
        ("def f():\n  aB = c\n  return d", "def f ( ) : a b = c return d"),
    ],
)
def test_sg_transs_heads_are_guided(code, words):
    words, relations = words.split(), collated("sg-trans", TokenStructure, code)
    params = TransformerParams.of(tiny_params({"model.heads": 4, "model.head_size": 1}))
    kinds = [sg_trans.TOKEN, sg_trans.STATEMENT, sg_trans.FLOW, sg_trans.PLAIN]
    ones = torch.ones(1, 4, relations.flow.shape[1], 1)
    padding = -1e9 * (torch.arange(ones.shape[2]) >= len(words))
    weights = sg_trans.GuidedAttention(params, Dropout(0), kinds).weights(
        0.5 * ones, KeyValues(ones, ones, padding), *sg_trans.guides(relations, torch.float32)
    )
    token, statement, flow, plain = weights[0, :, words.index("a"), : len(words)]
    assert np.array(words)[token > 0].tolist() == ["a", "b"]
    assert (
        {"a", "b", "c"} <= set(np.array(words)[statement > 0]) <= {"int", "a", "b", "=", "c", ";"}
    )
    raised = flow.log() - flow.log().min() + 0.5
    assert raised.tolist() == pytest.approx([3 if word == "c" else 0.5 for word in words])
    assert plain.tolist() == pytest.approx([1 / len(words)] * len(words))


def test_sg_trans_has_its_authors_heads_in_eight_layers():
    params = TransformerParams.of(tiny_params({"model.heads": 8, "model.layers": 8}))
    found = [np.bincount(sg_trans.head_kinds(n, params), minlength=4) for n in range(8)]
    assert [
        "".join(map(str, row)) for row in found
    ] == "3302 3311 3311 2222 2231 1142 0008 0008".split()


def test_a_variable_flows_from_its_last_assignment():
    tokens = "f ( n ) x = n x += g ( n ) return x".split()
    links = set(data_flow(tokens, [0] * 4 + [1] * 3 + [2] * 6 + [3] * 2))
    assert links == {(4, 6), (6, 2), (7, 4), (7, 11), (11, 2), (14, 7)}


@each_system
def test_each_system_can_overfit_32_pairs(name):
    settings = {"model.name": name, "model.dropout": 0.0, "subtokens.min_count": 1}
    params = tiny_params(settings | {"train.label_smoothing": 0.0, "decode.no_repeat": 0})
    # Row 5's getJacketDoor has a twin in getDoorJacket, and Code2Seq sums a name's subtokens.
    system, rows = Tiny(settings, known=None, count=33), np.delete(np.arange(33), 5)
    model, examples = system.model.float(), system.examples
    trainer = Trainer(model, examples, TrainParams.of(params), ProcessGroup(CPU))
    for step in range(400):
        if trainer.update(rows, step, 0.01) < 0.2:
            break
    found = predict(model.eval(), examples, rows, DecodeParams.of(params))
    expected = system.inputs[Summaries].texts(examples.columns(Summaries, rows))
    assert [found[row].words for row in rows] == expected


@each_system
def test_each_system_runs_by_its_name_alone(project, trained, corpus, name, capsys, monkeypatch):
    monkeypatch.setenv("PATH", path_without_java(project / "bin"))
    no_bert = {} if name == "m2ts" else {"embed.model": "nowhere/none"}
    set_params(project, {"model.name": name, "train.epochs": 2} | no_bert)
    for stage in list(STAGES)[list(STAGES).index("subtokens") :]:
        run_stage(project, stage)
    said = capsys.readouterr().err
    assert f"training {read_json(project / 'metrics/training.json')['parameters']:,} param" in said
    assert read_json(project / "metrics/scores.json")["rouge_l"] > 10
    assert (project / "build/embed/bert").exists() == (name == "m2ts")

    assert m2ts("summarize", corpus, "--json", "--model", project / "build/model") == 0
    rows = {row["id"]: row for row in read_jsonl(capsys.readouterr().out)}
    decoded, by_m2ts = (
        dict(line.split("\t") for line in (p / "build/predictions.tsv").read_text().splitlines())
        for p in (project, trained)
    )
    assert decoded == {key: " ".join(rows[key]["words"]) for key in by_m2ts}
    assert {rows[key]["language"] for key in decoded} == {"java", "python"}
