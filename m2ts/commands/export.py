import shutil
from dataclasses import replace
from pathlib import Path

from safetensors.torch import load_file

from m2ts.decoding.predict import SEARCH
from m2ts.errors import M2TSError
from m2ts.model.folder import RETRIEVAL, WEIGHTS, ModelFolder


def run(model: Path, out: Path) -> None:
    folder = ModelFolder.open(model)
    if out.exists():
        raise M2TSError(f"{out} already exists; nothing was written")
    parts = {name: path for name, path in folder.parts.items() if name != RETRIEVAL}
    replace(folder, path=out).write(load_file(model / WEIGHTS), parts)
    if (model / SEARCH).exists():
        shutil.copyfile(model / SEARCH, out / SEARCH)
