PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# An assignment's files import each other by bare name, so mypy takes each folder on its own.
ASSIGNMENTS := $(filter-out nim-lab,$(notdir $(wildcard reference/*)))

.PHONY: demo test lint verify

demo: $(VENV)/installed
	$(BIN)/grader batch nim examples/class --roster examples/roster.csv --slip-cost 3 --out out/demo

test: $(VENV)/installed-dev
	$(BIN)/python -m pytest -q -n auto --dist worksteal $(ARGS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy grader benchmarks
	set -e; for name in $(ASSIGNMENTS); do \
		MYPYPATH=student_template/$$name $(BIN)/mypy reference/$$name/*.py; \
		$(BIN)/mypy student_template/$$name; \
	done

verify: $(VENV)/installed
	set -e; for name in $(basename $(notdir $(wildcard rubrics/*.toml))); do \
		$(BIN)/grader verify $$name; \
	done

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml setup.py grader/game_grader.pth requirements-dev.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c requirements-dev.txt -e .
	$(BIN)/python -m compileall -q grader
	touch $@

$(VENV)/installed-dev: pyproject.toml setup.py grader/game_grader.pth requirements-dev.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -r requirements-dev.txt -e .
	$(BIN)/python -m compileall -q grader
	touch $@ $(VENV)/installed
