"""Where to run."""

import os
from typing import Literal, Self

from pydantic import model_validator

from m2ts.params import Count, Section

KIND_VARIABLE = "M2TS_DEVICE"  # which a process's children inherit, and `summarize` obeys


class DeviceParams(Section):
    section = "devices"
    kind: Literal["auto", "cpu", "cuda", "mps"]
    processes: Count
    hosts: Count
    rendezvous: str | None

    @model_validator(mode="after")
    def _processes_can_meet(self) -> Self:
        if self.hosts > 1 and not self.rendezvous:
            raise ValueError("devices.rendezvous must be HOST:PORT when devices.hosts is above 1")
        if self.kind == "mps" and self.processes * self.hosts > 1:
            raise ValueError("devices.kind: mps takes one process on one host")
        return self

    def choose_kind(self) -> None:
        if self.kind != "auto":
            os.environ[KIND_VARIABLE] = self.kind
