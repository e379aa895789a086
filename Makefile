PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test docs check check-js fixtures verification benchmark

demo: .venv/installed
	$(BIN)/statwright demo

test: .venv/installed-dev
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

# A broken link is an error. The pages and their search need no server and no network.
docs: .venv/installed-docs
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir docs/_site \
		--doctree-dir build/doctrees docs build/docs
	@echo "Open build/docs/index.html"

check: .venv/installed-dev check-js
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The scripts of the pages and the workbench. Only this needs Node. Those of the pages share their
# names without imports, so it is tsc that checks them.
check-js:
	npx --yes @biomejs/biome@2.6.12 check --error-on-warnings
	npx --yes --package typescript@7.1.2 tsc

# Needs R with the packages that docs/development.md lists.
fixtures: .venv/installed-dev
	cd tests/fixtures && for script in *.R; do Rscript $$script || exit 1; done
	WITH_R=1 $(BIN)/pytest tests/contract/test_r_calls.py

verification: .venv/installed-dev
	$(BIN)/python benchmarks/verification.py $(STUDIES)

benchmark: .venv/installed-dev .venv-bench/installed
	$(BIN)/python -m compileall -q src
	cd benchmarks && for script in speed_*.py; do ../$(BIN)/python $$script || exit 1; done

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	$(BIN)/python -m compileall -q src
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,embed,protobuf]"
	$(BIN)/python -m compileall -q src
	touch $@ .venv/installed

.venv/installed-docs: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[docs]"
	touch $@

# The peers pin older libraries, so they live apart.
.venv-bench/installed: benchmarks/peers.txt
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install --quiet --requirement benchmarks/peers.txt
	touch $@
