import math

import numpy as np
import pytest
import torch
from support import pairs, tiny_params
from tiny_model import CPU, VARIANTS, Tiny

from m2ts.inputs.ast_graph import AstGraph, adjacency_powers, dense, walk_counts
from m2ts.inputs.node_vectors import NodeVectors
from m2ts.inputs.summaries import Summaries
from m2ts.models.m2ts.msa import MsaParams, scale_weights
from m2ts.nn.attention import Memory
from m2ts.nn.layers import Dropout, position_encoding
from m2ts.nn.packing import Packing
from m2ts.ragged import Ragged
from m2ts.runtime.weights import trainable
from m2ts.syntax.params import ParseParams
from m2ts.syntax.parsers import parse_tree

FIGURE_1 = [-1, 0, 1, 0, 3, 4, 4, 3, 7, 8]
each_variant = pytest.mark.parametrize("settings", VARIANTS.values(), ids=VARIANTS)


def product(a, b):
    return [[sum(x * b[k][j] for k, x in enumerate(row)) for j in range(len(b[0]))] for row in a]


def plain_scale(parents, k):
    """Eq. 16 of A^k, loop by loop."""
    nodes = range(len(parents))
    power = a = [[float(parents[i] == j or parents[j] == i) for j in nodes] for i in nodes]
    for _ in range(k - 1):
        power = product(power, a)
    looped = [[power[i][j] + (i == j) for j in nodes] for i in nodes]
    degree = [sum(row) for row in looped]
    return [[looped[i][j] / math.sqrt(degree[i] * degree[j]) for j in nodes] for i in nodes]


def test_figure_1s_second_power():
    square = walk_counts(Ragged.of(np.array(FIGURE_1), np.array([10])), 2)[1].toarray()
    assert square[3].tolist() == [0, 1, 0, 3, 0, 1, 1, 0, 1, 0]


def test_stored_powers_are_equation_16_for_each_tree():
    trees = [[-1, 0], FIGURE_1, [], [-1, 0, 0, 0]]
    forest = Ragged.of(np.concatenate(trees).astype(int), np.array(list(map(len, trees))))
    for k, power in enumerate(adjacency_powers(forest, 5), 1):
        for tree, matrix in zip(trees, dense(power, 12), strict=True):
            expected = np.zeros((12, 12))
            expected[: len(tree), : len(tree)] = plain_scale(tree, k) if tree else 0
            np.testing.assert_allclose(matrix, expected, rtol=1e-6)


@pytest.mark.parametrize("residual", [True, False])
def test_msa_is_equations_6_and_7(residual):
    tiny = Tiny({"msa.residual": residual})
    msa, batch = tiny.model.msa, tiny.batch(0, 2)
    parents = parse_tree(next(pairs())["code"], "java", ParseParams.of(tiny_params())).parents
    nodes = batch[NodeVectors]
    h = nodes.vectors[0, : len(parents)].tolist()
    z = np.zeros_like(h)
    for k, (gcn, weight) in enumerate(zip(msa.scales, [0.1, 0.2, 0.7], strict=True), 1):
        for layer in gcn.layers:
            mixed = product(product(plain_scale(parents, k), h), layer.weight.T.tolist())
            h = [
                [max(x, 0) + residual * before for x, before in zip(*rows, strict=True)]
                for rows in zip(mixed, h, strict=True)
            ]
        z += weight * np.array(h)
    expected = (
        np.array(product(z.tolist(), msa.project.weight.T.tolist())) + msa.project.bias.tolist()
    )
    found = nodes.packing.pad(msa(nodes, batch[AstGraph]))[0, : len(parents)].detach()
    np.testing.assert_allclose(found, expected, atol=1e-6)  # the powers are stored in float32


def test_acf_is_equations_8_and_9():
    acf = Tiny().model.acf
    nodes, tokens = Packing.of(np.array([3, 9]), CPU), Packing.of(np.array([4, 11]), CPU)
    z, ast, code = (torch.randn(2, p.width, 32).double() for p in (nodes, nodes, tokens))
    queries = product(ast[0, :3].tolist(), acf.query.weight.T.tolist())
    keys, values = (
        product(code[0, :4].tolist(), f.weight.T.tolist()) for f in (acf.key, acf.value)
    )
    expected = []
    for query, embedded in zip(queries, z[0].tolist(), strict=False):
        odds = [math.exp(sum(q * k for q, k in zip(query, key, strict=True)) / 8) for key in keys]
        [fused] = product([[x / sum(odds) for x in odds]], values)
        expected.append([f + e for f, e in zip(fused, embedded, strict=True)])
    found = acf(nodes.pack(z), Memory(nodes.pack(ast), nodes), Memory(tokens.pack(code), tokens))
    np.testing.assert_allclose(nodes.pad(found.states)[0, :3].detach(), expected, atol=1e-12)


def test_position_encoding_is_equations_4_and_5():
    table = position_encoding(7, 8, torch.float64, CPU)
    angle = 5 / 10000 ** (2 / 8)
    assert table[5, 2:4].tolist() == pytest.approx([math.sin(angle), math.cos(angle)])


@pytest.mark.parametrize(
    ("scales", "weights", "expected"),
    [
        (1, "auto", [1]),
        (3, "auto", [0.1, 0.2, 0.7]),
        (4, "auto", [0.05, 0.1, 0.15, 0.7]),
        (2, "sum", [1, 1]),
        (2, [0.4, 0.6], [0.4, 0.6]),
    ],
)
def test_scale_weights(scales, weights, expected):
    params = MsaParams.of(tiny_params({"msa.scales": scales, "msa.weights": weights}))
    assert scale_weights(params) == pytest.approx(expected)


@each_variant
def test_a_functions_loss_does_not_depend_on_its_batch(settings):
    tiny = Tiny(settings)
    alone = [tiny.loss(tiny.batch(row)).item() for row in range(10)]
    for rows in [(0, 4), (4, 0), (9, 2, 2, 5, 1), range(10)]:
        together = tiny.loss(tiny.batch(*rows)).item()
        assert together == pytest.approx(sum(alone[row] for row in rows), rel=1e-6)


@each_variant
def test_every_parameter_gets_a_gradient(settings):
    tiny = Tiny(settings)
    tiny.model.train()
    tiny.loss(tiny.batch(*range(10))).backward()
    assert [name for name, p in trainable(tiny.model).items() if p.grad.abs().max() < 1e-9] == []


def test_packing_has_the_right_gradients():
    packing = Packing(np.arange(4) < np.array([[1], [3]]), 5, CPU)
    packed = torch.randn(5, 6, dtype=torch.float64, requires_grad=True)
    grid = torch.randn(2, 3, 4, 2, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda x: packing.split_heads(x, 3), packed)
    assert torch.autograd.gradcheck(packing.merge_heads, grid)


def test_dropout_keeps_the_mean_and_differs_between_layers():
    torch.manual_seed(0)
    dropout, ones = Dropout(0.2), torch.ones(400, 500)
    first, second = dropout(ones), dropout(ones)
    assert first.unique().tolist() == [0, 1.25]
    assert (first == 0).float().mean().item() == pytest.approx(0.2, abs=0.005)
    assert ((first == 0) & (second == 0)).float().mean().item() == pytest.approx(0.04, abs=0.003)
    assert dropout.eval()(ones) is ones


def test_only_a_whole_summary_ends():
    whole = ["returns", "the", *next(pairs())["summary"].removesuffix(".").split()[2:], "."]
    for limit, last in ((len(whole), "</s>"), (2, whole[2])):
        tiny = Tiny({"subtokens.max_summary": limit})
        packing, _, words = tiny.batch(0)[Summaries]
        assert [tiny.examples.lexicon[word] for word in words[packing.mask]] == [
            *whole[:limit],
            last,
        ]
