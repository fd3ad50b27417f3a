PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin
READY := .venv/.ready

.PHONY: run test lint docs benchmark

# The made-up sample gets a warehouse of its own, so that it never mixes with real data.
run: $(READY)
ifdef SOURCE
	$(BIN)/feed run "$(SOURCE)"
	$(BIN)/feed status
	@echo 'Now try: $(BIN)/feed search "some words"'
else
	@echo "The sample in examples/sample is made up. For real input: make run SOURCE=@handle"
	$(BIN)/feed --warehouse warehouse/sample run examples/sample > /dev/null
	$(BIN)/feed --warehouse warehouse/sample status
	$(BIN)/feed --warehouse warehouse/sample search "how do I know that the starter is ready?" -k 3
endif

test: $(READY)
	$(BIN)/pytest -n auto

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: $(READY)
	$(BIN)/python -m feed_assets.reports.reference docs

benchmark: $(READY)
	$(BIN)/python -m benchmarks "$(DATA)" $(PARTS)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraint constraints.txt --editable '.[dev]'
	touch $@
