SHELL := bash
PYTHON ?= python3
IN_ENV := source scripts/env.sh &&
HAS_ROS := test -d .work/install

# A swarm is many processes, and without saved bytecode each would compile the source anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-long pytest pytest-qt5 lint libraries setup gazebo gazebo-setup gazebo-download

# With a short radio and three links each, seven robots make a tree at least three levels deep.
demo:
	@$(PYTHON) scripts/bootstrap.py
	@$(IN_ENV) exec swarm-spi run team --set robots=7 --set radio.range=2 \
	  --set hierarchy.links=3 --set steps=600 --set ros.speed=12 \
	  --set 'faults=[{step: 400, do: kill}]' $$($(HAS_ROS) && echo --ros)

# Idle BLAS threads would spin in each process that the tests start.
test test-long pytest pytest-qt5: export OPENBLAS_NUM_THREADS = 1

test: lint pytest pytest-qt5

# Tests of ROS processes mostly wait, so more run at once than a small machine has cores.
pytest: setup
	$(IN_ENV) pytest -n 4 --dist loadfile --no-loadscope-reorder -m 'not long' --durations 30
	@$(IN_ENV) if python -c 'import launch_testing' 2>/dev/null; then pytest test/launch; \
	  else echo 'launch_testing is not installed here, so test/launch was left out.'; fi

test-long: setup
	$(IN_ENV) pytest -n 4 --dist loadfile -m long

pytest-qt5: setup
	$(IN_ENV) PYTEST_QT_API=pyqt5 pytest -m qt $$(grep -rl --include='*.py' mark.qt test)

lint: setup
	$(IN_ENV) ruff check && ruff format --check && mypy && lint-imports

libraries:
	@$(PYTHON) scripts/bootstrap.py --libraries

setup: libraries
	@$(PYTHON) scripts/bootstrap.py --tests

gazebo: gazebo-setup
	@$(IN_ENV) exec swarm-spi run gazebo --gazebo

gazebo-setup: gazebo-download
	@$(PYTHON) scripts/bootstrap.py

gazebo-download: libraries
	@$(IN_ENV) python scripts/gazebo_setup.py
