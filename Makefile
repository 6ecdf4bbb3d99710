PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# Without stored bytecode, each process that a test starts would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-quick lint lock

demo: $(VENV)/demo.installed
	$(BIN)/lexigraph demo $(ARGS)

test: $(VENV)/dev.installed
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

test-quick: $(VENV)/dev.installed
	$(MAKE) test ARGS="-m quick $(ARGS)"

lint: $(VENV)/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --no-header --no-annotate \
		--quiet --output-file requirements-dev.txt

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/demo.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable '.[demo]'
	touch $@

$(VENV)/dev.installed: requirements-dev.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install 'uv==0.13.*'
	$(BIN)/uv pip install --python $(BIN)/python --no-deps --requirement requirements-dev.txt --editable .
	touch $@
