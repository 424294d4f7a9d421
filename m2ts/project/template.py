"""The files that a project is given."""

import re
from hashlib import sha256
from pathlib import Path

from m2ts.pipeline.pin import Pin
from m2ts.version import __version__

LIBRARY = Path(__file__).parent.parent
# A wheel carries the template inside the package; a checkout is the template.
TEMPLATE = LIBRARY / "template" if (LIBRARY / "template").is_dir() else LIBRARY.parent

# A line for each rule, among which the user adds their own.
RULE_FILES = (".dvcignore", ".gitattributes", ".gitignore")
MODELS_PACKAGE = {
    "models/__init__.py": b'"""Your own architectures: `model.name: NAME` runs NAME.py."""\n'
}


def pipeline_files() -> dict[str, bytes]:
    """Those that belong to a release, which an upgrade replaces."""
    stages = [f"stages/{file.name}" for file in sorted(TEMPLATE.glob("stages/*.py"))]
    files = template_files("dvc.yaml", "requirements.txt", *stages)
    files["dvc.yaml"] = re.sub(rb"(?m)^  - code: .*", b"  - code: models", files["dvc.yaml"])
    return files


def template_files(*names: str) -> dict[str, bytes]:
    return {name: (TEMPLATE / name).read_bytes() for name in names}


def installed_pin() -> Pin:
    files = {name: stamp(name, content) for name, content in pipeline_files().items()}
    return Pin(release=__version__, files=files)


def stamp(name: str, content: bytes) -> str:
    return sha256(name.encode() + b"\0" + content).hexdigest()[:12]
