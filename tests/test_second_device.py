"""What would fail or stall on a GPU, found without one."""

import numpy as np
import pytest
import torch
from second_device import DEVICE, SecondDevice
from support import error_line, run_stage, set_params, tiny_params
from tiny_model import CPU, VARIANTS, Tiny

from m2ts.decoding.grounding import Source
from m2ts.decoding.params import DecodeParams
from m2ts.decoding.predict import predict
from m2ts.runtime.device import training_dtype
from m2ts.runtime.params import KIND_VARIABLE
from m2ts.runtime.processes import ProcessGroup
from m2ts.training.checkpoints import Checkpoints
from m2ts.training.params import TrainParams
from m2ts.training.trainer import Trainer

each_variant = pytest.mark.parametrize("settings", VARIANTS.values(), ids=VARIANTS)
ROWS = np.arange(10)


def trainer_on(device, tiny, precision="float32"):
    params = TrainParams.of(tiny_params({"train.precision": precision}))
    return Trainer(tiny.model.float(), tiny.examples, params, ProcessGroup(device))


def test_the_simulation_finds_mixed_devices_and_reads():
    with SecondDevice() as device:
        there = torch.ones(2, device=DEVICE)[:1] * torch.tensor(2.0)
        assert (there.device, there.cpu().device, there.item()) == (DEVICE, CPU, 2)
        assert device.reads.total() == 2
        with pytest.raises(AssertionError, match="mixes devices"):
            there + torch.ones(1)


@each_variant
def test_an_update_never_waits_and_a_checkpoint_resumes(settings, tmp_path):
    models = Tiny(settings), Tiny(settings)
    with SecondDevice() as device:
        first, second = (trainer_on(DEVICE, tiny) for tiny in models)
        device.reads.clear()
        first.update(ROWS, 0, 0.01)
        assert +device.reads == {}
        with torch._C.DisableTorchFunction():  # a file holds values, wherever they were
            Checkpoints(tmp_path).save(1, first.optimizer.state_dict())
            saved = Checkpoints(tmp_path).load()
        second.optimizer.load_state_dict(saved)
        for trainer in (first, second):
            trainer.update(ROWS, 1, 0.01)
        assert first.validation_loss(ROWS) == second.validation_loss(ROWS)


@each_variant
@pytest.mark.parametrize("samples", [0, 4])
def test_a_search_waits_only_for_each_steps_words(settings, samples):
    tiny, sources = Tiny(settings), dict.fromkeys(ROWS, Source("getApple", "apple"))
    params = DecodeParams.of(tiny_params({"decode.samples": samples, "decode.batch_size": 10}))
    on_cpu = predict(tiny.model, tiny.examples, ROWS, params, sources)
    with SecondDevice() as device:
        found = predict(tiny.model.to(DEVICE), tiny.examples, ROWS, params, sources)
    assert [one.words for one in found.values()] == [one.words for one in on_cpu.values()]
    # Two copies a step, and now and then the size to which a cache shrinks.
    assert set(+device.reads) <= {"cpu", "__int__"}
    assert device.reads["cpu"] <= 2 * params.max_length + 1
    assert device.reads["__int__"] <= params.max_length


@each_variant
def test_float16_trains_with_loss_scaling(settings):
    half, exact = (trainer_on(CPU, Tiny(settings), kind) for kind in ("float16", "float32"))
    before = exact.validation_loss(ROWS)
    for trainer in (half, exact):
        for step in range(4):
            trainer.update(ROWS, step, 0.003)
    gains = [before - trainer.validation_loss(ROWS) for trainer in (half, exact)]
    assert gains[0] == pytest.approx(gains[1], rel=0.3)


def test_an_overflow_skips_the_update_and_lowers_the_scale():
    optimizer = trainer_on(CPU, Tiny(VARIANTS["code-nn"]), "float16").optimizer
    before = {name: weight.clone() for name, weight in optimizer.weights.items()}
    optimizer.backward(1e4 * optimizer._working[0].float().sum())
    optimizer.step(0.1)
    assert all(weight.equal(before[name]) for name, weight in optimizer.weights.items())
    assert optimizer.state_dict()["scaler"]["scale"] == 2**7


@pytest.mark.parametrize(("is_new", "dtype"), [(True, torch.bfloat16), (False, torch.float16)])
def test_a_gpu_without_bfloat16_trains_in_float16(monkeypatch, is_new, dtype):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: is_new)
    assert training_dtype("auto", DEVICE) == dtype


@pytest.mark.skipif(torch.mps.is_available(), reason="this machine has that kind")
def test_a_kind_of_device_that_is_absent_is_an_error(project, capsys, monkeypatch):
    monkeypatch.setenv(KIND_VARIABLE, "")
    set_params(project, {"devices.kind": "mps"})
    run_stage(project, "train", status=1)
    assert "is mps, and torch finds none here" in error_line(capsys)
