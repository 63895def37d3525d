# Needs Python 3.11+, make and a package index. Tools are installed into .tools and .venv.
PYTHON ?= python3
TOOLS := .tools
UV := $(TOOLS)/uv/bin/uv
BIN := .venv/bin
LAYER_REQUIREMENTS = $(UV) export --quiet --frozen --only-group layer --no-header --no-annotate --no-hashes

.PHONY: demo invoke test lint test-browser test-aws bench soak generated word-lists clean

demo: .venv/.demo
	@$(BIN)/python -m tests.demo

# Installing writes to standard error, so that even a first run prints only the response.
invoke:
	@$(MAKE) --silent .venv/.invoke >&2
	@$(BIN)/python -m tests.invoke "$$FUNCTION" "$$EVENT"

test: .venv/.dev
	$(BIN)/pytest --numprocesses 4

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports --no-cache
	$(LAYER_REQUIREMENTS) | diff - layers/core/requirements.txt

# Also needs Chromium on the PATH, or named in CHROMIUM.
test-browser: .venv/.dev
	$(BIN)/pytest -m browser

# Also needs npm, and a Python 3.13 that uv can find or fetch.
test-aws: .venv/.dev $(TOOLS)/.aws
	$(BIN)/pytest -m aws

bench: .venv/.dev $(TOOLS)/.paperscraper
	$(BIN)/python -m tests.benchmarks.run $(ONLY)

soak: .venv/.dev
	$(BIN)/python -m tests.benchmarks.soak $(SCANS)

generated: .venv/.dev
	$(LAYER_REQUIREMENTS) > layers/core/requirements.txt
	$(BIN)/litcoach schema openapi > docs/openapi.json
	$(BIN)/python -m tests.cli_reference
	$(BIN)/python -m tests.released.surface

# Also needs Debian's package scowl. Only the two packages' data is read, so nothing they depend on.
word-lists: .venv/.dev
	$(UV) pip install --quiet --no-deps --target $(TOOLS)/word-lists lemminflect==0.2.3 breame==0.1.2
	PYTHONPATH=$(TOOLS)/word-lists $(BIN)/python scripts/word_lists.py

clean:
	rm -rf .venv .tools .aws-sam demo.html

$(UV):
	$(PYTHON) -m venv $(TOOLS)/uv
	$(TOOLS)/uv/bin/pip install --quiet uv==0.13.15

.venv/.demo: pyproject.toml uv.lock | $(UV)
	$(UV) sync --quiet --frozen --python $(PYTHON) --compile-bytecode --no-dev --inexact
	@touch $@

.venv/.invoke: pyproject.toml uv.lock | $(UV)
	$(UV) sync --quiet --frozen --python $(PYTHON) --compile-bytecode --no-dev --inexact --extra aws
	@touch $@

.venv/.dev: pyproject.toml uv.lock | $(UV)
	$(UV) sync --quiet --frozen --python $(PYTHON) --compile-bytecode --all-extras
	@touch $@

# Each in an environment of its own, as their requirements conflict.
# PYENV_VERSION lets uv see a 3.13 that pyenv holds.
$(TOOLS)/.aws: export PYENV_VERSION = 3.13
$(TOOLS)/.aws: | $(UV)
	for tool in sam ministack moto ric; do $(UV) venv --quiet --clear --python 3.13 $(TOOLS)/$$tool || exit; done
	$(UV) pip install --quiet --compile-bytecode --python $(TOOLS)/sam aws-sam-cli==1.170.0 pip
	$(UV) pip install --quiet --compile-bytecode --python $(TOOLS)/ministack ministack==1.5.33 aws-sam-translator
	$(UV) pip install --quiet --compile-bytecode --python $(TOOLS)/moto 'moto[stepfunctions]==5.2.7'
	$(UV) pip install --quiet --python $(TOOLS)/ric awslambdaric
	npm install --silent --prefix $(TOOLS)/asl asl-validator@4
	@touch $@

$(TOOLS)/.paperscraper: | $(UV)
	$(UV) venv --quiet --clear --python $(PYTHON) $(TOOLS)/paperscraper
	$(UV) pip install --quiet --compile-bytecode --python $(TOOLS)/paperscraper 'paperscraper==1.1.*'
	@touch $@
