# `make help` lists the targets. CONTRIBUTING.md explains how make/*.mk declares a suite.

PYTHON ?= python3
JOBS ?= 2

BIN := .venv/bin
VENV := .venv/installed
INSTALL := $(BIN)/python -m frodo_zynq_flow.tools
# What the library's simulated backends need. It never runs apt itself.
SIMULATION_APT := build-essential cmake verilator clang-19
PIP := $(BIN)/pip install --quiet --no-compile --disable-pip-version-check
TIMES := build/times
TIME_TABLE := BEGIN {row = "%-16s %8s %8s\n"; printf row, "", "wall s", "CPU s"} \
    {printf row, $$1, $$2, $$3 + $$4; cpu += $$3 + $$4} END {printf row, "all", wall, cpu}

SHELL := bash
MAKEFLAGS += --no-print-directory
# pip compiles nothing here, so without bytecode every Python would compile all its imports anew.
unexport PYTHONDONTWRITEBYTECODE
.DEFAULT_GOAL := help
.PHONY: help demo test check lint format clean

SUITES :=
SLOW_SUITES :=
CHECK_TESTS :=
include $(sort $(wildcard make/*.mk))
QUICK_SUITES := $(filter-out $(SLOW_SUITES),$(SUITES))

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z][a-z0-9-]*:.*## / {printf "  make %-14s %s\n", $$1, $$2}' $(MAKEFILE_LIST)
	@printf '  make test-SUITE     One of: %s\n' '$(sort $(SUITES))'

demo: $(VENV) ## Run a key exchange through the simulated accelerator
	@$(BIN)/frodo-zynq demo

# The slow ones start first, so that no core is left idle at the end.
test: ORDER = $(SLOW_SUITES:%=test-%) lint $(QUICK_SUITES:%=test-%)
test: $(VENV) ## Run the linters and every suite, JOBS at a time, and print what each took
	@echo "Running $(JOBS) suites at a time; each one's output appears when it ends." >&2
	@echo "They install any missing tool with pip, or with apt-get (sudo unless you are root)." >&2
	@mkdir -p $(dir $(TIMES)) && : > $(TIMES)
	@$(MAKE) --keep-going --jobs=$(JOBS) --output-sync=target $(ORDER:%=timed-%); \
	    status=$$?; awk -v wall=$$SECONDS '$(TIME_TABLE)' $(TIMES); exit $$status

timed-%:
	@TIMEFORMAT='$* %0R %0U %0S'; { time $(MAKE) $* 2>&9; } 9>&2 2>> $(TIMES)

check: $(VENV) ## Run the quick linters and tests
	@$(BIN)/python -m tests.lint --quick
	@$(INSTALL) --requirements test
	$(BIN)/pytest --quiet $(CHECK_TESTS) $(ARGS)

lint: $(VENV) ## Run the linters, on FILES if given
	@$(BIN)/python -m tests.lint $(FILES)

format: $(VENV) ## Format the sources, or FILES if given
	@$(BIN)/python -m tests.lint --fix $(FILES)

clean: ## Remove .venv and build/, but not the cache
	rm -rf .venv build dist

.PHONY: $(SUITES:%=test-%)
$(SUITES:%=test-%): test-%: $(VENV)
	@$(INSTALL) --apt $($*_APT) --requirements test $($*_REQUIREMENTS)
	$(BIN)/pytest $(or $($*_TESTS),tests/$*) $(ARGS)

$(BIN)/pip:
	@echo "Creating .venv" >&2
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || \
	    PYTHONPATH=host/python:flow $(PYTHON) -m frodo_zynq_flow.tools --apt python3-venv
	@$(PYTHON) -m venv .venv

$(VENV): pyproject.toml requirements/base.txt | $(BIN)/pip
	@echo "Installing frodo-zynq into .venv" >&2
	@$(PIP) --requirement requirements/base.txt
	@$(PIP) --no-build-isolation --no-deps --editable .
	@touch $@
