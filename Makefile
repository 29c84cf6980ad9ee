# `make demo` and `make test` each set up all that they need. See BUILD.md.
PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= python$(PYTHON_VERSION)
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

.PHONY: demo test lint pytest install docs

demo: $(INSTALLED)
	$(BIN)/relation-tf train --data examples/demo/train.jsonl --out savedmodels/demo
	$(BIN)/relation-tf evaluate --model_dir savedmodels/demo --data examples/demo/test.jsonl
	$(BIN)/relation-tf predict --model_dir savedmodels/demo \
		--text "After a decade in banking, <e1>Imogen Achterberg</e1> founded <e2>Larkspur Foods</e2>."
	$(BIN)/relation-tf extract --model_dir savedmodels/demo --input examples/demo/raw --to csv
	$(BIN)/relation-tf extract --model_dir savedmodels/demo --input examples/demo/raw --out savedmodels/demo.html
	@echo "Open savedmodels/demo.html to see the graph."

test: lint pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pytest: $(INSTALLED)
	$(BIN)/pytest --numprocesses=2 --dist=loadfile --no-loadscope-reorder

install: $(INSTALLED)

docs: $(INSTALLED)
	$(BIN)/python -m relation_tf.models.reference > docs/settings.md

$(INSTALLED): requirements.txt pyproject.toml .python-version
	@$(PYTHON) -V 2>/dev/null | grep -qF ' $(PYTHON_VERSION).' || { echo "relation-tf needs \
	Python $(PYTHON_VERSION). Install it, or name it: make demo PYTHON=/path/to/python" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt -e .
	touch $@
