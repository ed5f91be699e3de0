PYTHON ?= python3
BIN := .venv/bin
BIOME := npx --yes @biomejs/biome@2.2.4
QUICK := $(addprefix tests/,core study checks compare explore neighbours unusual diagnosis export)

.PHONY: run test quick lowest lint

run: .venv/app-installed
	$(BIN)/metricviz

test: .venv/tools-installed
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile

quick: .venv/tools-installed
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 $(QUICK)

lowest: .venv-lowest/installed
	.venv-lowest/bin/python -m pytest --numprocesses=auto --maxprocesses=4 $(QUICK) tests/reading tests/table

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

# Each lower bound is taken as the version. Those have wheels for Python 3.11 and 3.12.
.venv-lowest/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv-lowest
	sed 's/>=/==/' requirements.txt > .venv-lowest/requirements.txt
	.venv-lowest/bin/pip install --quiet --no-compile --requirement .venv-lowest/requirements.txt \
		--editable . hypothesis odfpy openpyxl pytest pytest-xdist xlwt
	touch $@
