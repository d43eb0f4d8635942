PYTHON ?= python3
BIN = .venv/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint bench

demo: .venv/.course
	$(BIN)/fairmark demo

test: .venv/.dev
	$(BIN)/pytest --numprocesses 2 --dist worksteal

# The assignments have modules of the same names, so mypy takes each by itself.
lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	for folder in reference/*/; do $(BIN)/mypy --exclude test_ $$folder || exit 1; done

bench: .venv/.dev
	$(BIN)/python benchmarks/peers.py

.venv/.course .venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[$(subst .venv/.,,$@)]'
	$(BIN)/python -m compileall -q grader
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv
