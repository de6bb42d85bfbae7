# Each target first installs what a Debian 12 machine lacks for it. See docs/development.md.

# Set-up puts a Go toolchain here only when the machine's own is missing or too old.
# Recipes say "env go" so that make looks for it on this PATH, after set-up.
export PATH := $(CURDIR)/.tools/go/bin:$(PATH)

DEMO := .tools/demo
LINT := .tools/lint/bin
NODE := .ci/lint/node_modules/.bin
LINTERS := PATH="$(CURDIR)/$(LINT):$(CURDIR)/$(NODE):$$PATH"

.PHONY: build run test lint clean setup-build setup-run setup-test
.DELETE_ON_ERROR:
# Two package managers must not run at once.
.NOTPARALLEL:

build: setup-build
	env go build -o bin/watchd ./cmd/watchd

run: setup-run build $(DEMO)/street.mp4 $(DEMO)/front.mp4 $(DEMO)/config.yaml
	bin/watchd run --config $(DEMO)/config.yaml --state $(DEMO)/state $(ARGS)

test: setup-test
	env go test -race ./...

lint: setup-build $(LINT)/ruff $(NODE)/eslint
	$(LINTERS) golangci-lint run
	$(LINTERS) eslint --config .ci/lint/eslint.config.js --max-warnings 0 internal
	$(LINTERS) tsc --project .ci/lint
	$(LINTERS) ruff check training
	$(LINTERS) ruff format --check training
	$(LINTERS) mypy --config-file training/pyproject.toml training
	$(LINTERS) shellcheck training/rebuild scripts/* .ci/run .ci/footage

clean:
	rm -rf bin .tools .ci/lint/node_modules

setup-build setup-run setup-test:
	@scripts/setup $(@:setup-%=%)

$(DEMO)/street.mp4:
	scripts/demo-footage $@

# This writes side.mp4 too.
$(DEMO)/front.mp4: $(wildcard internal/scene/*.go)
	mkdir -p $(DEMO)
	env go run ./internal/demo $(DEMO)

$(DEMO)/config.yaml: internal/demo/config.yaml
	cp $< $@

$(LINT)/ruff: .ci/lint/environment.yml
	@command -v micromamba >/dev/null || { echo "make lint needs micromamba on PATH, to install the linters" >&2; exit 1; }
	rm -rf .tools/lint
	micromamba create --quiet --yes --prefix "$(CURDIR)/.tools/lint" --file $<
	touch $@

$(NODE)/eslint: .ci/lint/package-lock.json
	$(LINTERS) npm ci --prefix .ci/lint --ignore-scripts --no-audit --no-fund
	touch $@
