"""Updating a model that may compute in 16 bits, through float32 master weights."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from m2ts.runtime.weights import statistics, trainable
from m2ts.training.params import TrainParams

FIRST_LOSS_SCALE = 2.0**8  # low, as the loss is a sum over words, and an overflow skips the update


def _rule(groups: list[dict[str, Any]], params: TrainParams) -> torch.optim.Optimizer:
    match params.optimizer:
        case "adamw":  # with the second beta of the Transformer's paper
            return torch.optim.AdamW(groups, betas=(params.momentum, 0.98), fused=True)
        case "adam":
            return torch.optim.Adam(groups, betas=(params.momentum, 0.999), fused=True)
        case "adamax":
            return torch.optim.Adamax(groups, betas=(params.momentum, 0.999), foreach=True)
    is_nesterov = params.optimizer == "nesterov" and params.momentum > 0
    sgd = torch.optim.SGD(groups, momentum=params.momentum, nesterov=is_nesterov, fused=True)
    for group in groups if params.momentum else ():  # fused, it fails on a weight that joins late
        for master in group["params"]:
            sgd.state[master]["momentum_buffer"] = torch.zeros_like(master)
    return sgd


class Optimizer:
    def __init__(self, model: nn.Module, params: TrainParams, dtype: torch.dtype) -> None:
        """Take a float32 model, keep its weights as the masters, and leave it in `dtype`."""
        self.clip = params.clip
        masters = {name: weight.detach() for name, weight in trainable(model).items()}
        self._masters = list(masters.values())
        self._working = list(trainable(model.to(dtype)).values())
        self.weights = masters | statistics(model)  # all that a checkpoint has to restore
        self._gradients = [torch.zeros_like(master) for master in self._masters]
        groups = [
            {
                "params": [m for m in self._masters if m.ndim > 1],
                "weight_decay": params.weight_decay,
            },
            {"params": [m for m in self._masters if m.ndim <= 1], "weight_decay": 0.0},
        ]
        self._rule = _rule(groups, params)
        device = self._masters[0].device.type if masters else "cpu"
        self._scaler = torch.GradScaler(device, FIRST_LOSS_SCALE, enabled=dtype == torch.float16)

    def backward(self, loss: Tensor) -> None:
        """Add its gradients to those of the coming update, in float32."""
        self._scaler.scale(loss).backward()
        firsts: list[tuple[Tensor, Tensor]] = []
        further: list[tuple[Tensor, Tensor]] = []
        for master, total, weight in zip(
            self._masters, self._gradients, self._working, strict=True
        ):
            if weight.grad is not None:  # a weight that took no part is left alone
                (firsts if master.grad is None else further).append((total, weight.grad))
                weight.grad, master.grad = None, total
        _for_each(torch._foreach_copy_, firsts)
        _for_each(torch._foreach_add_, further)

    def step(self, rate: float) -> None:
        self._scaler.unscale_(self._rule)
        if self.clip:
            nn.utils.clip_grad_norm_(self._masters, self.clip, foreach=True)
        for group in self._rule.param_groups:
            group["lr"] = rate
        self._scaler.step(self._rule)
        self._scaler.update()
        self._rule.zero_grad()
        self._publish()

    def is_finite(self) -> bool:
        return bool(nn.utils.get_total_norm(self._masters, foreach=True).isfinite())

    def state_dict(self) -> dict[str, Any]:
        scaler = self._scaler.state_dict()
        return {"weights": self.weights, "rule": self._rule.state_dict(), "scaler": scaler}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name, master in self.weights.items():
            master.copy_(state["weights"][name])
        self._rule.load_state_dict(state["rule"])
        if state["scaler"]:
            self._scaler.load_state_dict(state["scaler"])
        self._publish()

    @torch.no_grad()
    def _publish(self) -> None:
        # In float32 a weight is its master, unless cuDNN has moved it, as it does an RNN's.
        pairs = zip(self._working, self._masters, strict=True)
        _for_each(torch._foreach_copy_, [(w, m) for w, m in pairs if w.data_ptr() != m.data_ptr()])


def _for_each(operation: Callable[..., object], pairs: list[tuple[Tensor, Tensor]]) -> None:
    if pairs:
        operation(*zip(*pairs, strict=True))
