PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test check install

run: install  ## Serve the app and its worker, with the demo. ARGS="--port 9000" passes options.
	$(BIN)/flockstep serve --demo $(ARGS)

test: install
	$(BIN)/pytest $(ARGS)

# In a home of their own, so that checking never touches yours.
check: export FLOCKSTEP_HOME := $(CURDIR)/.venv/check-home
check: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/flockstep makemigrations --check --dry-run

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Flockstep needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -c 'from flockstep_explain.measures.warm_up import warm_up; warm_up()'
	@touch $@
