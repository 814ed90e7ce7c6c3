SHELL := bash
PYTHON ?= python3
IN_ENV := source scripts/env.sh &&
HAS_ROS := test -d .work/install

.PHONY: demo test lint setup

demo:
	@$(PYTHON) scripts/bootstrap.py
	@$(IN_ENV) exec swarm-spi run foraging --set steps=300 $$($(HAS_ROS) && echo --ros)

test: lint
	$(IN_ENV) pytest

lint: setup
	$(IN_ENV) ruff check && ruff format --check && mypy && lint-imports

setup:
	@$(PYTHON) scripts/bootstrap.py --tests
