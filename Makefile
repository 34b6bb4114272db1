PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL ?= $(BIN)/python -m pip install

.PHONY: run test check notebook lessons results

run: $(VENV)/.has-run
	$(BIN)/streamlit run app.py

# Each worker keeps a core busy, so a library's own threads would only wait for each other.
# Files keep their order, as xdist's own would leave the long browser journeys for last.
test: $(VENV)/.has-test
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses=2 --dist=loadfile --no-loadscope-reorder

check: $(VENV)/.has-test $(VENV)/.has-check
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

notebook: $(VENV)/.has-notebook
	$(BIN)/jupyter lab notebooks

lessons: $(VENV)/.has-test $(VENV)/.has-lessons
	$(BIN)/python -m notebooks.store_outputs

BENCHMARKS := review_quality revision checked_shares review_fit review_summaries false_alarms product_clicks sampler title_quality titles title_training \
	segmentation documents experiments classroom

results: $(VENV)/.has-benchmark
	$(if $(DATA),,$(error Name the data folder: make results DATA=FOLDER))
	set -e; for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name "$(DATA)"; done

$(VENV)/.has-run: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Gistbench needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --quiet --editable .
	@touch $@

# The extras of pyproject.toml, each installed when first needed.
$(VENV)/.has-%: $(VENV)/.has-run
	$(INSTALL) --quiet --editable '.[$*]'
	@touch $@
