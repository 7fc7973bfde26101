PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
INSTALLED := .venv/installed
CORES_OPTION := $(if $(filter all,$(CORES)),,--cores $(CORES))

.PHONY: run test lint paper reference check bench config pins

run: $(INSTALLED)
	$(BIN)/snakemake --cores $(CORES)

test: lint
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

paper: $(INSTALLED)
	$(BIN)/tiecast paper --out results/paper $(CORES_OPTION)

reference: paper
	$(BIN)/python scripts/update_reference.py --run results/paper --out results/reference

check: $(INSTALLED)
	$(BIN)/tiecast check $(ONLY:%=--only %) $(CORES_OPTION)

bench: $(INSTALLED)
	$(BIN)/python benchmarks/run_all.py $(ONLY)

config: $(INSTALLED)
	$(BIN)/python scripts/describe_config.py --schema workflow/schemas/config.schema.yaml --manual config/README.md

pins: $(INSTALLED)
	$(BIN)/pip freeze --exclude tiecast > envs/requirements.txt

$(INSTALLED): pyproject.toml envs/requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint envs/requirements.txt --editable ".[dev]"
	touch $@
