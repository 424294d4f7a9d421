PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: repro test lint gpu venv

repro: venv
	.venv/bin/dvc repro

test: venv
	.venv/bin/pytest --numprocesses 2 --dist loadgroup

lint: venv
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

gpu: venv
	.venv/bin/python -c "import torch; assert torch.cuda.is_available(), 'there is no GPU'"
	.venv/bin/pytest tests/test_cuda.py
	.venv/bin/python -m benchmarks train --peers
	.venv/bin/python -m benchmarks decode --peers

venv: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --requirement requirements.txt
	.venv/bin/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
