PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
RUN := runs/$(shell date +%Y%m%d-%H%M%S)

.PHONY: bot test quick generated lint cluster ecosystem gpu installed

bot: $(VENV)/train.stamp
	$(BIN)/pm-env train --minutes 1 --out $(RUN)
	$(BIN)/pm-env evaluate $(RUN) greedy
	@echo "Play it: $(BIN)/pm-env play $(RUN)    (add --web for the browser)"

test: $(VENV)/dev.stamp node_modules/.stamp
	$(BIN)/python -m pytest -n 2

quick: $(VENV)/dev.stamp
	$(BIN)/python -m pytest -n 2 -m "not slow"

# The files that follow from Python's tables. Tests check that they are current.
generated: $(VENV)/dev.stamp
	$(BIN)/python tests/support/doc_tables.py
	$(BIN)/python -m pm_app.web.refresh_types

lint: $(VENV)/dev.stamp node_modules/.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npm run --silent lint

# Tianshou, TorchRL, RLlib and OpenSpiel need older pins than ours, so they have their own venv.
ecosystem: $(VENV)-ecosystem/stamp
	$(VENV)-ecosystem/bin/python -m pytest tests/ecosystem --confcutdir tests/ecosystem

cluster: $(VENV)/dev.stamp
	$(BIN)/python -m pytest tests/cluster

# JAX would take most of the GPU's memory at its start, and leave torch too little.
gpu: export XLA_PYTHON_CLIENT_PREALLOCATE = false
gpu: $(VENV)/dev.stamp
	@$(BIN)/python -c 'import sys, torch; torch.cuda.is_available() or sys.exit("make gpu needs a GPU, and a CUDA build of torch in $(VENV)")'
	$(INSTALL) -r benchmarks/requirements.txt "jax[cuda13]"
	$(BIN)/python -m pytest tests/gpu
	$(BIN)/python benchmarks/gpu.py

installed: $(VENV)/dev.stamp
	$(BIN)/python -m pytest tests/installed

$(VENV)-ecosystem/stamp: pyproject.toml examples/ecosystem/requirements.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet -r examples/ecosystem/requirements.txt --editable ".[train]"
	@touch $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/train.stamp: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[train]"
	@touch $@

$(VENV)/dev.stamp: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[train,cuda,onnx,minari,ray,dev]"
	@touch $@

# Without npm the tests that need it are skipped by name, or fail if CI=true.
node_modules/.stamp: package.json package-lock.json
	@if command -v npm >/dev/null; then npm ci --ignore-scripts && touch $@; \
	else echo "npm is not on PATH: the JavaScript and browser tests will be skipped."; fi
