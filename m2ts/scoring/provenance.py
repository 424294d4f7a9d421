"""What made a run's results. It is stored inside them, so that the two cannot part."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from m2ts.errors import M2TSError
from m2ts.store import read_columns, read_json

KEY = b"m2ts.provenance"  # in the Parquet file's metadata


@dataclass(frozen=True)
class Provenance:
    audit: dict[str, Any]  # metrics/data.json, which names and digests each source
    params: dict[str, Any]  # the model's
    curve: str  # metrics/loss.tsv
    test_ids: list[str]  # the corpus's whole test split, before any row was left out

    @classmethod
    def gather(cls, build: Path, audit: Path) -> Self:
        facts, split = read_json(audit), build / "split"
        if not read_json(split / "split.json").items() <= facts.items():
            raise M2TSError(f"{audit} and {split} are of different data; run `dvc repro`")
        return cls(
            facts,
            read_json(build / "model/config.json")["params"],
            (build / "loss.tsv").read_text("utf-8"),
            read_columns(split / "test_ids.parquet")["id"].to_pylist(),
        )

    @classmethod
    def of(cls, results: pa.Table) -> Self | None:
        stored = (results.schema.metadata or {}).get(KEY)
        return cls(**json.loads(stored)) if stored else None

    def stamped_on(self, results: pa.Table) -> pa.Table:
        return results.replace_schema_metadata({KEY: json.dumps(asdict(self))})

    @property
    def corpus_name(self) -> str:
        """That of the source which the test rows are from."""
        return self.audit["sources"]["data.path"]["name"]

    @property
    def corpus(self) -> str:
        """Every source, with enough of its digest to tell two of one name apart."""
        sources = self.audit["sources"].values()
        return " + ".join(f"{source['name']} ({source['digest'][:8]})" for source in sources)
