# Each target sets up what it needs, inside this folder.
UV := $(or $(shell command -v uv),.tools/uv/bin/uv)
SYNC := $(UV) sync --quiet --frozen --inexact --compile-bytecode
BIN := .venv/bin
PYTEST := $(BIN)/python -m pytest -q -n auto --maxprocesses 8 --dist worksteal

.PHONY: demo test test-slow lint docs bench bench-tools peers fuzz mutate airflow

demo: $(UV)
	@$(SYNC) --no-dev --extra server
	@$(BIN)/python examples/demo/demo.py

test: $(UV)
	@$(SYNC) --all-extras
	$(PYTEST) -m "not slow"

# The tests that need an outside server or a browser, or that take long.
test-slow: $(UV)
	@$(SYNC) --all-extras
	$(PYTEST) -m slow

lint: $(UV)
	@$(SYNC) --all-extras
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A warning, such as one about a broken link, fails the build.
docs: $(UV)
	@$(SYNC) --all-extras --group docs
	$(BIN)/sphinx-build --quiet --fresh-env --fail-on-warning docs dist/docs
	@echo "The manual is in dist/docs/index.html"

bench: $(UV) $(if $(filter peers,$(or $(ONLY),peers)),bench-tools)
	@$(SYNC) --all-extras --group bench
	$(BIN)/python -m benchmarks $(ONLY)

ROUNDS ?= 3
peers: bench-tools
	@$(SYNC) --all-extras --group bench
	$(BIN)/python -m benchmarks.peers --rounds $(ROUNDS) $(ONLY)

# The peers that uv.lock does not cover: Temporal's server, and Airflow in an environment of its own.
bench-tools: $(UV) $(if $(shell command -v temporal),,.tools/temporal/bin/temporal)
	@$(UV) venv --quiet --allow-existing .tools/airflow-bench
	@$(UV) pip install --quiet --compile-bytecode --python .tools/airflow-bench '$(AIRFLOW)' 'apache-airflow[postgres]'

.tools/temporal/bin/temporal:
	@command -v micromamba >/dev/null || { echo "Temporal's server is missing: install the temporal command, or micromamba" >&2; exit 1; }
	micromamba create --quiet --yes --prefix "$(CURDIR)/.tools/temporal" --override-channels -c conda-forge temporalio-cli

fuzz: $(UV)
	@$(SYNC) --all-extras --group fuzz
	$(BIN)/python -m fuzz $(ONLY)

mutate: $(UV)
	@$(SYNC) --all-extras --group mutate
	$(BIN)/python -m tests.mutate $(ONLY)

# Airflow has an environment of its own, which uv.lock does not cover.
AIRFLOW ?= apache-airflow>=3.1,<4
airflow: $(UV)
	@$(UV) venv --quiet --allow-existing .tools/airflow
	@$(UV) pip install --quiet --compile-bytecode --python .tools/airflow --editable . '$(AIRFLOW)' pytest pytest-timeout time-machine
	.tools/airflow/bin/python -m pytest -q --noconftest tests/integrations/on_airflow.py

.tools/uv/bin/uv:
	python3 -m venv .tools/uv
	.tools/uv/bin/pip install --quiet uv
