# Each target does its own set-up. They need only the Python that .python-version names.
PYTHON ?= python$(shell cat .python-version)
BIN = .venv/bin

.PHONY: demo install test crashes lint bench

demo: .venv/demo.installed
	$(BIN)/indexer demo
	@echo "First put the command on your path: . $(BIN)/activate"

install: .venv/documents,plots.installed
	@echo "Now put the command on your path: . $(BIN)/activate"

test: .venv/dev.installed
	$(BIN)/pytest --numprocesses=3 --dist=loadfile $(ARGS)

crashes: .venv/dev.installed
	$(BIN)/pytest tests/test_crashes.py --crashes=32

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/dev.installed .venv/demo.installed
	$(BIN)/python -m benchmarks "$(DATA)" $(ARGS)

.venv/%.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[$*]"
	@touch $@

$(BIN)/pip:
	$(if $(shell command -v $(PYTHON)),,$(error $(PYTHON) is needed; install it, or give its path with PYTHON=))
	$(PYTHON) -m venv .venv
