import pytest
import torch
from support import tiny_params
from torch import nn

from m2ts.training.optimizer import Optimizer
from m2ts.training.params import TrainParams

each_rule = pytest.mark.parametrize("rule", ["sgd", "adamw"])


def optimizer_of(model, rule):
    return Optimizer(model, TrainParams.of(tiny_params({"train.optimizer": rule})), torch.float32)


def update(optimizer, *losses):
    for loss in losses:
        optimizer.backward(loss())
    optimizer.step(0.1)


class Flattening(nn.Linear):
    """Moves its weights whenever it is converted, as an RNN does on CUDA."""

    def _apply(self, function):
        self.weight.data = self.weight.data.clone()
        return super()._apply(function)


@each_rule
def test_a_weight_that_moves_to_new_storage_still_trains(rule):
    model = Flattening(2, 2)
    optimizer, before = optimizer_of(model, rule), model.weight.detach().clone()
    update(optimizer, model.weight.sum)
    assert (model.weight < before).all()


@each_rule
def test_a_weight_that_sits_out_a_step_is_left_alone(rule):
    model = nn.ModuleList([nn.Linear(2, 2), nn.Linear(2, 2)])
    optimizer = optimizer_of(model, rule)
    update(optimizer, model[0].weight.sum)
    resting, joining = (layer.weight.detach().clone() for layer in model)
    update(optimizer, model[1].weight.sum)
    assert model[0].weight.equal(resting)
    assert (model[1].weight < joining).all()


def test_a_weight_that_joins_in_a_later_micro_batch_has_no_old_gradient():
    model = nn.ModuleList([nn.Linear(1, 1), nn.Linear(1, 1)])
    plain = {"train.optimizer": "sgd", "train.momentum": 0.0, "train.clip": 0.0}
    params = TrainParams.of(tiny_params(plain | {"train.weight_decay": 0.0}))
    optimizer, before = Optimizer(model, params, torch.float32), model[1].weight.item()
    for _ in range(2):
        update(optimizer, model[0].weight.sum, model[1].weight.sum)
    assert model[1].weight.item() == pytest.approx(before - 0.2)
