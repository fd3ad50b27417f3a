PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin
READY := .venv/.ready

.PHONY: run test lint docs benchmark

run: $(READY)
ifdef SOURCE
	$(BIN)/feed run "$(SOURCE)"
else
	@echo "The sample in examples/sample is made up. For real input: make run SOURCE=@handle"
	$(BIN)/feed run examples/sample > /dev/null
	$(BIN)/feed status
	$(BIN)/feed search "how do I know that the starter is ready?" -k 3
endif
	@echo "To search and read it in a browser, run: $(BIN)/feed web"

test: $(READY)
	$(BIN)/pytest -n auto -ra

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

docs: $(READY)
	$(BIN)/python -m feed_assets.cli.reference docs

benchmark: $(READY)
	$(BIN)/python -m benchmarks "$(DATA)" $(PARTS)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraint constraints.txt --editable '.[dev]'
	touch $@
