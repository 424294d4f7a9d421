"""The processes that share a stage's work, on one host or many."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

from m2ts.errors import M2TSError
from m2ts.runtime.device import pick_device, tune_process
from m2ts.runtime.params import DeviceParams

T = TypeVar("T")


@dataclass(frozen=True)
class ProcessGroup:
    device: torch.device
    rank: int = 0
    size: int = 1
    writes: bool = True  # one process on each host does, as each has a workspace to fill

    def total(self, value: Tensor) -> Tensor:
        if self.size > 1:
            distributed.all_reduce(value)
        return value

    def gather(self, value: T) -> list[T]:
        values: list[Any] = [value] * self.size
        if self.size > 1:
            distributed.all_gather_object(values, value)
        return values

    def broadcast(self, value: T, source: int) -> T:
        values: list[Any] = [value]
        if self.size > 1:
            distributed.broadcast_object_list(values, source)
        return values[0]


@contextmanager
def join_group(params: DeviceParams, module: str) -> Iterator[ProcessGroup]:
    """Join the group. If there should be one and there is none yet, run `module` as one."""
    params.choose_kind()
    device = pick_device()
    if "TORCHELASTIC_RUN_ID" not in os.environ and params.processes * params.hosts > 1:
        if device.type == "cuda" and params.processes > torch.cuda.device_count():
            raise M2TSError(f"devices.processes is above the {torch.cuda.device_count()} GPUs here")
        sys.exit(subprocess.call(_torchrun(params, module), env=_environment(params)))
    tune_process()
    with _memory_errors():
        if "TORCHELASTIC_RUN_ID" not in os.environ:
            yield ProcessGroup(device)
            return
        if device.type == "cuda":
            torch.cuda.set_device(device)
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
        is_first = os.environ["LOCAL_RANK"] == "0"
        yield ProcessGroup(device, distributed.get_rank(), distributed.get_world_size(), is_first)
        distributed.destroy_process_group()


def _torchrun(params: DeviceParams, module: str) -> list[str]:
    meeting = ["--rdzv-backend=c10d", f"--rdzv-endpoint={params.rendezvous}", "--rdzv-id=m2ts"]
    return [
        *(sys.executable, "-m", "torch.distributed.run"),
        *(f"--nnodes={params.hosts}", f"--nproc-per-node={params.processes}"),
        *(meeting if params.hosts > 1 else ["--standalone", "--local-addr=127.0.0.1"]),
        *("-m", module, *sys.argv[1:]),
    ]


def _environment(params: DeviceParams) -> dict[str, str]:
    threads = max(1, torch.get_num_threads() // params.processes)
    return {"OMP_NUM_THREADS": str(threads), **os.environ}


@contextmanager
def _memory_errors() -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        is_memory = isinstance(error, MemoryError | torch.OutOfMemoryError)
        if not is_memory and "allocate memory" not in str(error):
            raise
        raise M2TSError(
            "out of memory: raise train.accumulate, or lower decode.batch_size; "
            "any checkpoint is intact"
        ) from error
