PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test check notebook

run: $(VENV)/.has-run
	$(BIN)/streamlit run app.py

test: $(VENV)/.has-test
	$(BIN)/python -m pytest --numprocesses=2 --dist=loadfile

check: $(VENV)/.has-test $(VENV)/.has-check
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

notebook: $(VENV)/.has-notebook
	$(BIN)/jupyter lab notebooks

$(VENV)/.has-run: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Gistbench needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

# The extras of pyproject.toml, each installed when first needed.
$(VENV)/.has-%: $(VENV)/.has-run
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@
