# Needs Python 3.11 or newer, and npm for the site; installs the rest.
# README.md says what the targets are for.
PYTHON ?= python3
BIN := .venv/bin
ADDRESS ?= 127.0.0.1
PORT ?= 8000
export NO_MKDOCS_2_WARNING := 1

.NOTPARALLEL:
.PHONY: site serve preview test matrix setup tools python browser lint unit verify build \
	actionlint bench pins gpu-evidence history word-vectors micropython mcp

# A failed snippet is shown on the site as failed, so the site is built before make reports it.
site: micropython setup
	@$(BIN)/torchwhy verify; verdict=$$?; [ $$verdict -le 1 ] && $(MAKE) -s build && exit $$verdict

# The site is up before PyTorch is installed, and gains its evidence as the snippets run.
serve: micropython tools
	@$(BIN)/python scripts/serve.py $(ADDRESS) $(PORT)

# Runs nothing, and reloads on every edit.
preview: micropython tools
	TORCHWHY_RUN_NOTEBOOKS=false $(BIN)/mkdocs serve --dev-addr $(ADDRESS):$(PORT)

# The corpus is verified once and built once. The unit tests use a small site of their own.
test: micropython lint verify unit build
	$(BIN)/pytest -q tests/whole_site docs/manual

matrix: verify
	@for name in $$($(PYTHON) scripts/matrix.py others); do $(MAKE) verify-$$name || exit; done

verify: setup
	$(BIN)/torchwhy verify

# In this rule and those below, % is an environment in environments.toml, such as oldest.
verify-%: setup-%
	$(BIN)/torchwhy verify --python .venv-$*/bin/python

build: micropython setup
	$(BIN)/mkdocs build --strict

# `check` gets no results: a page must pass it in a fresh clone too.
lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	TORCHWHY_RESULTS_DIR=.cache/no-results $(BIN)/torchwhy check
	$(BIN)/zizmor --offline --quiet .github
	$(BIN)/check-jsonschema --builtin-schema vendor.github-workflows .github/workflows/*.yml
	$(BIN)/check-jsonschema --builtin-schema vendor.github-issue-forms .github/ISSUE_TEMPLATE/*.yml
	$(BIN)/check-jsonschema --builtin-schema vendor.dependabot .github/dependabot.yml
	$(BIN)/pre-commit validate-config .pre-commit-config.yaml
	$(BIN)/pre-commit validate-manifest .pre-commit-hooks.yaml

# By default the files with the fewest tests start last, and some of those are the slowest.
unit: micropython browser mcp
	$(BIN)/pytest -q -n 2 --dist loadfile --no-loadscope-reorder

# The tests that start snippets, on another PyTorch.
unit-%: setup-%
	TORCHWHY_TEST_PYTHON="$(CURDIR)/.venv-$*/bin/python" $(BIN)/pytest -q tests/simulator tests/verify

# Installs nothing, so that it works offline on a borrowed machine. Run it until it says "Finished".
gpu-evidence:
	PYTHONPATH="src$${PYTHONPATH:+:$$PYTHONPATH}" $(or $(wildcard $(BIN)/python),$(PYTHON)) \
		-m torchwhy gpu-evidence $(ARGS)

# Hours, the first time. It needs no PyTorch of its own, and resumes where it stopped.
history: tools
	$(BIN)/torchwhy history $(ARGS)

word-vectors: setup
	$(BIN)/python scripts/word_vectors.py

bench: micropython setup
	$(BIN)/python -m benchmarks.speed $(PARTS)

python:
	@command -v $(PYTHON) >/dev/null || { echo "Install Python 3.11 or newer, or set PYTHON."; exit 2; }

setup: python
	@$(PYTHON) scripts/install.py current

# Enough to build the site: no PyTorch.
tools: python
	@$(PYTHON) scripts/install.py tools

setup-%: setup
	@$(PYTHON) scripts/install.py $*

micropython: python
	@$(PYTHON) scripts/install.py micropython

browser: setup
	@$(BIN)/python scripts/install.py browser

mcp: setup
	@$(BIN)/python scripts/install.py mcp

actionlint:
	@$(PYTHON) scripts/install.py actionlint
	PATH="$$PATH:.cache/actionlint/bin" actionlint

# Not after setup, which stale pins may be what stops.
pins:
	@test -x $(BIN)/uv || $(MAKE) -s setup
	PYTHONPATH=src $(BIN)/python scripts/pins.py $(ARGS)
