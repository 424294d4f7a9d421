"""The release that a project runs on. DVC cannot see pip change the library, so `plan` checks."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, ValidationError

from m2ts.errors import M2TSError
from m2ts.migrations import refuse_old_params
from m2ts.params import PARAMS, flattened, read_yaml
from m2ts.version import __version__

PIN = Path("m2ts.lock")  # no file of pip's, as the name on PyPI may be a stranger's


class Pin(BaseModel):
    release: str = Field(pattern=r"^\d+(\.\d+)*$")
    files: dict[str, str] = {}  # a digest of each as M2TS wrote it, to tell the user's edits by

    @classmethod
    def of(cls, project: Path) -> Self | None:
        """A checkout of M2TS has none, and nor has a project from before 0.3."""
        if not (project / PIN).exists():
            return None
        try:
            return cls.model_validate_json((project / PIN).read_bytes())
        except ValidationError as error:
            raise M2TSError(f"{PIN} is damaged; restore it from git") from error

    def as_bytes(self) -> bytes:
        return f"{self.model_dump_json(indent=2)}\n".encode()


def check_release() -> None:
    """Refuse to work in a project of another release."""
    if (pin := Pin.of(Path())) and pin.release != __version__:
        raise M2TSError(
            f"{PIN} pins M2TS {pin.release}, and {__version__} is installed; "
            f"run `m2ts upgrade`, or install {pin.release}"
        )
    refuse_old_params(flattened(read_yaml(PARAMS)))
