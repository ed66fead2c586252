# Each target does its own set-up, in the folder ENV.
ENV ?= .env
RUN = PATH="$$(cd "$(ENV)" && pwd)/bin:$$PATH"

.PHONY: demo test lint packages bench debian-packages

demo: $(ENV)/.product
	$(RUN) pyggm demo

test: $(ENV)/.tools debian-packages
	$(RUN) python -m pytest $(ARGS)

lint: $(ENV)/.tools
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

packages: $(ENV)/.tools
	$(RUN) python -m pytest tests/packages

bench: $(ENV)/.tools debian-packages
	$(RUN) python -m benchmarks $(ARGS)

$(ENV)/.product: environment.yml pyproject.toml
	sh scripts/create-environment.sh "$(ENV)"
	"$(ENV)/bin/python" -m pip install --quiet --editable .
	touch "$@"

$(ENV)/.tools: $(ENV)/.product
	"$(ENV)/bin/python" -m pip install --quiet --editable ".[dev]"
	touch "$@"

debian-packages:
	sh scripts/install-debian-packages.sh
