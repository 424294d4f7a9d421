"""What a finished run left, in the workspace or in DVC's cache."""

import io
import json
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from ruamel.yaml import YAML

from m2ts.errors import M2TSError
from m2ts.scoring.alignment import line_up
from m2ts.scoring.texts import Texts

WORKSPACE = "workspace"
RESULTS = "build/results.parquet"


class Run:
    def __init__(self, revision: str, name: str | None = None) -> None:
        self.revision, self.name = revision, name or revision

    @cached_property
    def results(self) -> pd.DataFrame:
        return pd.read_parquet(io.BytesIO(self._read(RESULTS)))

    @cached_property
    def curve(self) -> pd.DataFrame:
        return pd.read_csv(io.BytesIO(self._read("metrics/loss.tsv")), sep="\t")

    @cached_property
    def audit(self) -> dict[str, Any]:
        return json.loads(self._read("metrics/data.json"))

    @cached_property
    def params(self) -> dict[str, Any]:
        return YAML(typ="safe").load(self._read("params.yaml"))

    def texts(self, column: str) -> Texts:
        return Texts(self.name, self.results[column].tolist(), self.results["id"].tolist())

    def lined_up(self, column: str, references: Texts) -> list[str]:
        """A column in the order of `references`, which must be this run's own."""
        try:
            if line_up(self.texts("reference"), references) != references.texts:
                raise M2TSError("the same ids have different references")
        except M2TSError as error:
            raise M2TSError(
                f"{self.name} and {references.source} have different test sets: {error}"
            ) from error
        return line_up(self.texts(column), references)

    def _read(self, path: str) -> bytes:
        if self.revision == WORKSPACE:
            if not Path(path).is_file():
                raise M2TSError(f"there is no {path}; run `dvc repro` first")
            return Path(path).read_bytes()
        from dvc.exceptions import DvcException

        try:
            return self._files.read_bytes(path)
        except (DvcException, OSError) as error:
            raise M2TSError(
                f"{self.name} is not a file, a suite's row, or an experiment whose {path} is in "
                f"DVC's cache: {error}"
            ) from error

    @cached_property
    def _files(self) -> Any:
        from dvc.api import DVCFileSystem  # slow to import

        return DVCFileSystem(rev=self.revision)
