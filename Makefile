PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test check benchmarks install

run: install  ## Serve the app and its worker, with the demo. ARGS="--port 9000" passes options.
	$(BIN)/flockstep serve --demo $(ARGS)

# The tests start many processes, and none should have to compile the source.
test: install
	$(BIN)/python -m compileall -q library platform features crowd explain templates
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadgroup --no-loadscope-reorder $(ARGS)

benchmarks: install  ## DATA=folder; PAGES="measures verdicts" runs only those pages' benchmarks.
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[peers]'
	$(BIN)/python -m benchmarks "$(or $(DATA),$(error Name the folder of data: make benchmarks DATA=folder))" $(PAGES)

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
	$(BIN)/python -c 'from flockstep.measures.warm_up import warm_up; warm_up()'
	@touch $@
