PYTHON ?= python3
BIN = .venv/bin
PIP = $(BIN)/python -m pip install --quiet --disable-pip-version-check
UV = $(BIN)/uv pip install --quiet --python .venv
PROJECT = --constraint constraints.txt --editable '.[$(subst .venv/.,,$@)]'

.PHONY: demo demo-all test lint bench

demo: .venv/.course
	$(BIN)/fairmark demo

demo-all: .venv/.course
	$(BIN)/fairmark demo --all

# Each file stays whole, as some files' tests follow one site from step to step. The slowest come first.
test: .venv/.dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

# The assignments have modules of the same names, so mypy takes each by itself.
lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	for folder in reference/*/; do $(BIN)/mypy --exclude test_ $$folder || exit 1; done

bench: .venv/.dev
	$(BIN)/python benchmarks/peers.py

# uv takes seconds where pip takes half a minute. But it does not read pip's settings, such as a mirror.
# The demo imports too little to repay compiling every package.
.venv/.dev: UV += --compile-bytecode
.venv/.course .venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	($(PIP) uv && $(UV) $(PROJECT)) || $(PIP) $(PROJECT)
	$(BIN)/python -m compileall -q grader
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv
