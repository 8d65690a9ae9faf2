# Each target sets up what it needs, in a virtual environment of its own.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
EXAMPLE := fixtures/example/ground_truth.json fixtures/example/detections.json

.PHONY: demo quick test lint bench mutants audit

demo: $(VENV)/has-refmap
	$(BIN)/refmap evaluate $(EXAMPLE)
	$(BIN)/refmap certify pycocotools
	@echo; echo "Now an evaluator with typical mistakes, which must be rejected:"; echo
	$(BIN)/refmap certify list-of-dicts; test $$? -eq 1

QUICK := tests/specification tests/project/test_imports.py $(addprefix tests/reference/test_, \
	definition.py pycocotools_parity.py settings.py steps.py voc_kit.py)

quick: $(VENV)/has-dev
	$(BIN)/pytest -q -n auto $(QUICK)

test: $(VENV)/has-dev
	$(BIN)/pytest -n auto --dist worksteal

lint: $(VENV)/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/has-bench
	$(BIN)/python benchmarks/run.py $(ARGS)

mutants: $(VENV)/has-dev $(VENV)/has-mutants
	$(BIN)/python benchmarks/mutants.py

audit: $(VENV)/has-refmap
	$(BIN)/python audit/run.py

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-refmap: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
