PYTHON ?= python3
BIN := .venv/bin
# The build's own environment would not have the pinned numba, so the kernels are compiled after it.
INSTALL := HATCH_BUILD_NO_HOOKS=1 $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint bench clean

demo: .venv/.installed-run ## Map the sample tickets into out-demo/
	$(BIN)/textcomb run examples/tickets.csv -o out-demo --label-column topic --overwrite

test: .venv/.installed-test demo ## Run the demo, then every test
	$(BIN)/pytest

lint: .venv/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed-bench ## Race the peers, and rewrite the figures in docs/speed.md
	$(BIN)/python -m benchmarks.speed

clean: ## Delete the compiled kernels, which pile up as their source changes
	find workers -name '*.nb[ic]' -delete

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "textcomb needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed-run: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	$(BIN)/python -m textcomb_workers.warmup
	touch $@

.venv/.installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[$*]'
	touch $@ .venv/.installed-run
