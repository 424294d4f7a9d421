"""A tiny corpus, a tiny BERT, and ways to run stages and commands on them."""

import json
import os
import random
import re
import runpy
import shlex
import shutil
import string
import sys
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

import pytest

from m2ts.cli import main
from m2ts.models.config import resolved
from m2ts.params import flattened, nested, read_yaml
from m2ts.presets import write_params

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the sample corpora are absent")
needs_java = pytest.mark.skipif(not shutil.which("javac"), reason="there is no JDK")

PIPELINE = read_yaml(ROOT / "dvc.yaml")["stages"]
STAGES = {name: stage for name, stage in PIPELINE.items() if "cmd" in stage and name != "plan"}
DEFAULTS = read_yaml(ROOT / "params.yaml")
TINY = {
    "model.d_embedding": 24,
    "model.d_model": 32,
    "model.d_ff": 48,
    "model.head_size": 8,
    "model.heads": 2,
    "train.epochs": 1,
    "train.warmup": 5,
    "train.learning_rate": 0.01,
    "train.batch_size": 16,
    "train.precision": "float32",
    "decode.precision": "float32",
    "decode.max_length": 12,
    "subtokens.min_count": 2,
    "split.dedup": "exact",
}
NOUNS = "apple bridge cloud door engine field garden harbour island jacket kettle lamp".split()
TEMPLATES = [
    ("int get{A}{B}() {{ return this.{a}{B}; }}", "Returns the {a} {b}."),
    ("void set{A}{B}(int value) {{ this.{a}{B} = value; }}", "Sets the {a} {b} to a value."),
    ("boolean has{A}(List<{B}> all) {{ return all.size() > {a}; }}", "Checks the {b} for a {a}."),
    ("def load_{a}({b}):\n    return open({b}).read()", "Load a {a} from the {b}."),
    ("def count_{a}({b}):\n    return sum(1 for x in {b} if x.{a})", "Count each {a} in a {b}."),
]


def pairs(count=200):
    chance = random.Random(0)
    for number in range(count):
        a, b = chance.sample(NOUNS, 2)
        names = {"a": a, "b": b, "A": a.title(), "B": b.title()}
        code, summary = (text.format(**names) for text in TEMPLATES[number % len(TEMPLATES)])
        yield {"id": f"row{number}", "code": code, "summary": summary}


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_jsonl(text):
    return [json.loads(line) for line in text.splitlines()]


def write_corpus(path):
    return write_jsonl(path, pairs())


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def make_bert(folder):
    import torch
    from transformers import BertConfig, BertModel

    letters = string.ascii_lowercase + string.digits + string.punctuation
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    torch.manual_seed(0)
    sizes = {"num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
    BertModel(BertConfig(vocab_size=len(pieces), hidden_size=16, **sizes)).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(pieces))
    return folder


def make_llama(folder, **changes):
    import torch
    from tokenizers import ByteLevelBPETokenizer
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    pieces = ByteLevelBPETokenizer()
    texts = [text for row in pairs() for text in (row["code"], row["summary"].lower())]
    pieces.train_from_iterator(texts, vocab_size=350, show_progress=False)
    PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer).save_pretrained(folder)
    torch.manual_seed(0)
    settings = {
        "vocab_size": pieces.get_vocab_size(),
        "hidden_size": 24,
        "intermediate_size": 16,
        "num_hidden_layers": 2,
        "num_attention_heads": 6,
        "num_key_value_heads": 2,
        "initializer_range": 0.3,
        "tie_word_embeddings": True,
    }
    model = LlamaForCausalLM(LlamaConfig(**settings | changes))
    for name, weight in model.named_parameters():
        if "norm" in name:
            weight.data.uniform_(0.5, 1.5)
    model.save_pretrained(folder)
    return folder


def tiny_params(settings=None):
    """With the architecture's own settings in place of `auto`."""
    return resolved(nested(flattened(DEFAULTS) | TINY | (settings or {})), None)


def set_params(folder, settings):
    write_params(folder / "params.yaml", nested(settings))


def new_project(folder, corpus, bert=None, settings=None):
    shutil.copy(ROOT / "params.yaml", folder)
    shutil.copytree(ROOT / "stages", folder / "stages", dirs_exist_ok=True)
    model = {"embed.model": str(bert)} if bert else {"model.name": "v-transformer"}
    set_params(folder, TINY | {"data.path": str(corpus)} | model | (settings or {}))
    return folder


def run_stages(folder, *stages):
    for stage in stages:
        run_stage(folder, stage)


def command_of(stage):
    return [sys.executable, *shlex.split(PIPELINE[stage]["cmd"])[1:]]


def _status(argv, run):
    with patch.object(sys, "argv", argv), pytest.raises(SystemExit) as stop:
        run()
    return stop.value.code or 0


def run_stage(folder, stage, status=0):
    """Run a stage's command from dvc.yaml in this process."""
    _, _, module, *arguments = command_of(stage)
    with chdir(folder):
        found = _status([module, *arguments], lambda: runpy.run_module(module, run_name="__main__"))
    assert found == status


def m2ts(*arguments):
    """Run the command in this process, and return its exit status."""
    return _status(["m2ts", *map(str, arguments)], main)


def error_line(capsys):
    """What a failed command said, which must be one line."""
    [line] = [line for line in capsys.readouterr().err.splitlines() if line.startswith("error: ")]
    return line


def path_without_java(folder, python=sys.executable):
    """A PATH with Python and git alone, on which METEOR's ten seconds are skipped."""
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    return os.pathsep.join([str(Path(python).parent), str(folder)])


def examples_in(page):
    """A page's Python blocks, by the path that each has in its first line."""
    text = (ROOT / "docs" / page).read_text()
    return {path: block for block, path in re.findall(r"(?s)```python\n(# (\S+)\n.*?)```", text)}
