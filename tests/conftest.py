import os
import shutil
import sys

import pytest
from hypothesis import settings
from support import STAGES, make_bert, make_llama, new_project, run_stage, write_corpus

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Tests run side by side, each on a core.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["GLOO_SOCKET_IFNAME"] = "lo" if sys.platform == "linux" else "lo0"
os.environ["DVC_NO_ANALYTICS"] = "1"


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    return make_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    return make_llama(tmp_path_factory.mktemp("llama"))


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus") / "pairs.jsonl")


@pytest.fixture(scope="session")
def trained(tmp_path_factory, bert, corpus):
    """A project with a tiny model, run as far as `decode`. Not to be changed."""
    folder = new_project(tmp_path_factory.mktemp("trained"), corpus, bert, {"train.epochs": 12})
    for stage in ["plan", *list(STAGES)[:-1]]:
        run_stage(folder, stage)
    return folder


@pytest.fixture
def project(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "project")
