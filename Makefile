PYTHON ?= python3
BASE := .venv
DEV := .venv-dev
PLUGINS := $(wildcard plugins/*/pyproject.toml)

.PHONY: demo test lint docs wheel lowest

demo: $(BASE)/.installed
	$(BASE)/bin/multialt demo

test: $(DEV)/.installed
	$(DEV)/bin/pytest -q -n auto --dist loadfile

lint: $(DEV)/.installed
	$(DEV)/bin/ruff check .
	$(DEV)/bin/ruff format --check .
	$(DEV)/bin/mypy
	$(DEV)/bin/lint-imports

# Rewrite the pages that come from the code.
docs: $(DEV)/.installed
	$(DEV)/bin/python docs/generate.py

# Install a wheel outside the checkout, with the base dependencies alone, and use it.
wheel: $(DEV)/.installed
	bash .ci/check-wheel $(PYTHON) $(DEV)/bin/python

# Run the tests on the lower bounds in pyproject.toml.
lowest: $(DEV)/.installed
	$(PYTHON) -m venv --clear .venv-lowest
	grep -oE '"[a-z.-]+>=[0-9.]+"' pyproject.toml | tr -d '"' | sed 's/>=/==/' | grep -v hatchling > .venv-lowest/pins.txt
	.venv-lowest/bin/pip install -q -c .venv-lowest/pins.txt -e ".[dev]" $(addprefix -e ,$(dir $(PLUGINS)))
	.venv-lowest/bin/pytest -q -n auto --dist loadfile

$(BASE)/.installed: pyproject.toml
	$(PYTHON) -m venv $(BASE)
	$(BASE)/bin/pip install -q -e .
	touch $@

$(DEV)/.installed: pyproject.toml $(PLUGINS)
	$(PYTHON) -m venv $(DEV)
	$(DEV)/bin/pip install -q -e ".[dev]" $(addprefix -e ,$(dir $(PLUGINS)))
	touch $@
