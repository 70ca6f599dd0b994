# Each target does its own set-up. They need only Python 3.11 to 3.13.
SUPPORTED = import sys; print(sys.executable if (3, 11) <= sys.version_info < (3, 14) else "")
PYTHON ?= $(firstword $(foreach name,python3 python3.13 python3.12 python3.11,$(shell $(name) -c '$(SUPPORTED)' 2>/dev/null)))
BIN = .venv/bin

.PHONY: demo test crashes lint bench

demo: .venv/demo.installed
	$(BIN)/indexer demo
	@echo "First put the command on your path: . $(BIN)/activate"

test: .venv/dev.installed
	$(BIN)/pytest $(ARGS)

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
	$(if $(PYTHON),,$(error Python 3.11, 3.12 or 3.13 is needed; name one with PYTHON=))
	$(PYTHON) -m venv .venv
