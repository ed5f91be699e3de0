PYTHON ?= python3
BIN := .venv/bin
BIOME := npx --yes @biomejs/biome@2.2.4
QUICK := $(addprefix tests/,core evaluation findings analysis export)

.PHONY: run test quick lint

run: .venv/app-installed
	$(BIN)/metricviz

test: .venv/tools-installed
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile

quick: .venv/tools-installed
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 $(QUICK)

lint: .venv/tools-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIOME) ci --error-on-warnings

.venv/app-installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/tools-installed: .venv/app-installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
