"""Which model summarises: a trained one, or a pretrained language model as it is."""

import re
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from safetensors.numpy import save_file

from m2ts.errors import M2TSError
from m2ts.folder import CONFIG, ModelFolder
from m2ts.models.config import ModelConfig, resolved
from m2ts.models.own import project_outside
from m2ts.params import Params, read_yaml
from m2ts.presets import preset
from m2ts.runtime.hub import download
from m2ts.store import read_json, write_json
from m2ts.syntax.languages import GRAMMARS

TRAINED = Path("build/model")
CALIBRATION = Path(__file__).with_name("presets") / "calibration.json"  # of the default model
HUB_NAME = re.compile(r"[\w][\w.-]*/[\w][\w.-]*(@\S+)?")


def find_model(model: str | PathLike[str] | None) -> ModelFolder:
    """With none named, that of the project in or above the current folder, or else the default."""
    if model is None:
        return _nearest()
    path = Path(model)
    if _is_pretrained(path):
        return _untrained(str(model), path)
    if HUB_NAME.fullmatch(str(model)) and not path.parent.exists() and path != TRAINED:
        return _untrained(str(model), download(str(model)))
    return ModelFolder.open(path)


def stored_search(folder: ModelFolder) -> dict[str, Any]:
    """Its `decode` params and calibration, or if it was never decoded, the params of `quick`."""
    if folder.search.exists():
        return read_yaml(folder.search)
    return _quick_params(folder.params["model"]["name"], folder.path)


def _quick_params(name: str, folder: Path) -> Params:
    params = preset("quick")
    params["model"]["name"] = name
    return resolved(params, project_outside(folder))


def _nearest() -> ModelFolder:
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / TRAINED).is_dir():
            return ModelFolder.open(folder / TRAINED)
        if all((folder / name).is_file() for name in ("dvc.yaml", "stages/decode.py")):
            raise M2TSError(
                f"the project in {folder} has no model yet; run `dvc repro`, or use --model "
                f"{preset('quick')['lm']['model']}, which needs no training"
            )
    return find_model(preset("quick")["lm"]["model"])


def _is_pretrained(path: Path) -> bool:
    return (path / "tokenizer.json").is_file() and (path / CONFIG).is_file()


def _untrained(name: str, files: Path) -> ModelFolder:
    """What `model.name: lm` would write after no steps, but with links for copies."""
    params = _quick_params("lm", files)
    params["lm"] |= {"model": name, "lora_rank": 0}
    config, languages = ModelConfig.of(params, None), sorted(GRAMMARS)
    folder = ModelFolder(files, config.params, {}, languages, TemporaryDirectory(prefix="m2ts-"))
    save_file({}, folder.weights)
    write_json(folder.search, {"decode": params["decode"], "calibration": read_json(CALIBRATION)})
    for kind in config.inputs:
        folder.part(kind.name).parent.mkdir(exist_ok=True)
        folder.part(kind.name).symlink_to(files.resolve(), target_is_directory=True)
    return folder
