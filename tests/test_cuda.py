import numpy as np
import pytest
import torch
from support import tiny_params
from tiny_model import VARIANTS, Tiny

from m2ts.decoding.params import DecodeParams
from m2ts.decoding.predict import predict
from m2ts.runtime.processes import ProcessGroup
from m2ts.training.params import TrainParams
from m2ts.training.trainer import Trainer

pytestmark = [
    pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU"),
    pytest.mark.parametrize("settings", VARIANTS.values(), ids=VARIANTS),
]
CUDA = torch.device("cuda")
ROWS = np.arange(10)


def test_a_gpu_decodes_as_a_cpu_does(settings):
    tiny, params = Tiny(settings), DecodeParams.of(tiny_params())
    on_cpu = predict(tiny.model, tiny.examples, ROWS, params)
    on_gpu = predict(tiny.model.to(CUDA), tiny.examples, ROWS, params)
    assert [p.words for p in on_gpu.values()] == [p.words for p in on_cpu.values()]


def test_training_on_a_gpu_lowers_the_loss(settings):
    tiny, params = Tiny(settings), TrainParams.of(tiny_params({"train.precision": "auto"}))
    trainer = Trainer(tiny.model.float(), tiny.examples, params, ProcessGroup(CUDA))
    before = trainer.validation_loss(ROWS)
    for step in range(30):
        trainer.update(ROWS, step, 0.01)
    assert trainer.validation_loss(ROWS) < before / 2
