PYTHON ?= python3
BIN := .venv/bin
# Ray forks, which is unsafe in a process that has run JAX, so these run alone.
CLUSTER_TESTS := tests/training/test_cluster.py

.PHONY: demo test lint

demo: .venv/.product
	$(BIN)/ruisui demo

test: .venv/.development
	$(BIN)/pytest -q --numprocesses auto --dist loadfile --ignore $(CLUSTER_TESTS)
	$(BIN)/pytest -q $(CLUSTER_TESTS)

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/.product: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.development: .venv/.product
	$(BIN)/python -m pip install --quiet --editable ".[all]" --group dev
	touch $@
