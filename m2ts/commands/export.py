import shutil
from dataclasses import replace
from pathlib import Path

from m2ts.errors import M2TSError
from m2ts.folder import SEARCH, ModelFolder
from m2ts.inputs.retrieved import RetrievedSummaries


def run(model: Path, out: Path) -> None:
    folder = ModelFolder.open(model)
    if out.exists():
        raise M2TSError(f"{out} already exists; nothing was written")
    parts = {name: path for name, path in folder.parts.items() if name != RetrievedSummaries.name}
    replace(folder, path=out).write(folder.weights.read_bytes(), parts)
    if folder.search.exists():
        shutil.copyfile(folder.search, out / SEARCH)
