PYTHON ?= python3
BIN := .venv/bin
# The examples whose packs are committed in out/.
COMMITTED := single-switch xdr
# Where check-netbox keeps NetBox and its database. As root, the user postgres must be able to enter it.
NETBOX_HOME ?= /var/tmp/ibgen-netbox

.PHONY: demo test lint check-out check-changes check-netbox out docs bench clean

demo: $(BIN)/ibgen
	$(BIN)/ibgen build inventories/pod.yaml

test: .venv/dev-installed
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/dev-installed node_modules/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	node_modules/.bin/tsc
	node_modules/.bin/biome lint --error-on-warnings

check-out: $(BIN)/ibgen
	set -e; for name in $(COMMITTED); do $(BIN)/ibgen build inventories/$$name.yaml --check; done

# Boots every step of large and random changes on OpenSM.
check-changes: .venv/dev-installed
	$(BIN)/python bench/change.py

# Needs PostgreSQL's server programs, redis-server and python3.12.
check-netbox: .venv/dev-installed
	tests/real_netbox/serve $(NETBOX_HOME) $(BIN)/pytest tests/real_netbox/check_netbox.py

out: $(BIN)/ibgen
	set -e; for name in $(COMMITTED); do $(BIN)/ibgen build inventories/$$name.yaml; done

docs: $(BIN)/ibgen
	$(BIN)/python docs/reference/generate.py

bench: .venv/dev-installed .venv-pyavd/installed
	$(BIN)/python bench/speed.py .venv-pyavd/bin/python
	$(BIN)/python bench/simulate.py
	$(BIN)/python bench/search.py
	$(BIN)/python bench/health.py
	$(BIN)/python bench/optimize.py

clean:
	rm -rf .venv .venv-pyavd node_modules

$(BIN)/ibgen: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev-installed: $(BIN)/ibgen
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

node_modules/installed: package.json package-lock.json
	npm ci --no-audit --no-fund
	touch $@

.venv-pyavd/installed:
	$(PYTHON) -m venv .venv-pyavd
	.venv-pyavd/bin/pip install --quiet 'pyavd==6.*'
	touch $@
