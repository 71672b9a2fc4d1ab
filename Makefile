# Every target first builds .venv, for which it needs only Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: demo test test-all lint benchmark docs setup pins

demo: setup
	@$(BIN)/tilewise --configfile config/config.yaml

test: setup
	$(PYTEST) -m "not slow"

test-all: setup
	$(PYTEST)

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint --configfile config/config.yaml

benchmark: setup
	$(BIN)/python -m pip install --quiet --requirement benchmarks/requirements.txt
	$(BIN)/python benchmarks $(ARGS)

docs: setup
	$(BIN)/python docs/reference.py

# Python may be set to write no bytecode, and without it every job starts slowly.
setup: .venv/installed
	@$(BIN)/python -m compileall -q src scripts

.venv/installed: envs/requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("tilewise needs Python 3.11 or later; name one with: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --compile --requirement envs/requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

# For maintainers, and needs uv: pin what pyproject.toml asks for.
pins:
	uv pip compile pyproject.toml --group dev --extra learn --universal --python-version 3.11 --quiet \
		--no-annotate --custom-compile-command 'make pins' --output-file envs/requirements.txt
