# `make` installs into .venv and runs the demo. `make test` installs and runs every check.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo benchmarks install test lint test-all test-conda reference docs-tables

demo: install
	@$(BIN)/faultlens demo

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "faultlens needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[test]'
	@touch $@

test: lint
	$(BIN)/pytest --numprocesses auto --dist loadfile -m 'not slow and not conda'

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

# What takes minutes: exact reruns, kills, conda, Slurm and installing. A test that cannot run
# here skips, and says what it lacks.
test-all: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m 'slow or conda'

# Of those, the miniature with each rule in its conda environment. It needs `conda` on PATH.
test-conda: install
	$(BIN)/pytest -m conda

# The figures of docs/speed.md, beside their peers. The masks are timed on models of the demo.
benchmarks: demo
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[benchmark]'
	$(BIN)/python benchmarks/forest_shap.py
	$(BIN)/python benchmarks/rbf_shap.py
	$(BIN)/python benchmarks/svm_fit.py
	$(BIN)/python benchmarks/ingestion.py
	$(BIN)/python benchmarks/multilabel.py
	$(BIN)/python benchmarks/rotation_arrays.py
	$(BIN)/python benchmarks/masks.py results/analyses/exhaust_4 results/datasets/lng_4
	$(BIN)/python benchmarks/masks.py results/analyses/exhaust_9 results/datasets/lng_9
	$(BIN)/python benchmarks/fitting.py
	$(BIN)/python benchmarks/scoring.py
	$(BIN)/python benchmarks/report.py year .snakemake/report-benchmark
	$(BIN)/python benchmarks/sweep.py

# The config's schema and reference page, and the rule graph, are generated from the code.
reference: install
	$(BIN)/python -m faultlens.config.reference
	$(BIN)/python docs/rule_graph.py

# The measured tables in docs/, from finished runs: RESULTS="papers=FOLDER public=FOLDER"
docs-tables: install
	$(BIN)/python docs/tables.py $(RESULTS)
