# Each target first installs what a Debian 12 or 13 machine lacks for it. See CONTRIBUTING.md.

# Set-up puts a Go toolchain here only when the machine's own is missing or too old.
# Recipes say "env go" so that make looks for it on this PATH, after set-up.
export PATH := $(CURDIR)/.tools/go/bin:$(PATH)

PREFIX ?= /usr/local
DEMO := .tools/demo
LINT := .tools/lint/bin
NODE := .ci/lint/node_modules/.bin
LINTERS := PATH="$(CURDIR)/$(LINT):$(CURDIR)/$(NODE):$$PATH"
ARM64 := $(CURDIR)/.tools/arm64
FOR_ARM64 := GOARCH=arm64 CGO_ENABLED=1 CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ \
	PKG_CONFIG_SYSROOT_DIR="$(ARM64)" PKG_CONFIG_LIBDIR="$(ARM64)/usr/lib/aarch64-linux-gnu/pkgconfig"
LINK_ARM64 := -ldflags "-extldflags '--sysroot=$(ARM64)'"

.PHONY: modules backbone test-second-look week build run test soak speed lint clean install uninstall deb build-arm64 test-arm64 deb-arm64 check-package check-ffmpeg
.PHONY: setup-build setup-run setup-test setup-install setup-deb setup-arm64 setup-check
.DELETE_ON_ERROR:
# Two package managers must not run at once.
.NOTPARALLEL:

build: setup-build backbone
	env go build -buildvcs=auto -o bin/watchd ./cmd/watchd

# Without the published model all else still builds and works, so a failure here only warns.
backbone: setup-build
	@scripts/fetch-backbone || true

# Run these two as yourself: they call sudo if the destination needs it.
install: setup-install build
	rm -rf .tools/layout && mkdir -p .tools
	packaging/layout bin/watchd .tools/layout "$(PREFIX)"
	packaging/install "$(DESTDIR)" "$(PREFIX)" .tools/layout

uninstall:
	packaging/install "$(DESTDIR)" "$(PREFIX)" --remove

deb: setup-deb build
	packaging/build bin/watchd

# The arm64 targets cross-compile. On an arm64 machine, use the plain ones.
build-arm64: setup-arm64
	$(FOR_ARM64) go build -buildvcs=auto $(LINK_ARM64) -o bin/watchd-arm64 ./cmd/watchd

# arm64 rounds differently, and has none of the x86 assembly.
test-arm64: setup-arm64
	$(FOR_ARM64) QEMU_LD_PREFIX="$(ARM64)" go test $(LINK_ARM64) -exec qemu-aarch64 \
		./flow ./recognize ./adapt ./viewbridge ./internal/native/av ./internal/native/conv ./internal/people ./watch ./internal/alerting/rules

deb-arm64: setup-deb build build-arm64
	packaging/build bin/watchd-arm64 "$(ARM64)"

check-package: setup-check
	packaging/check

check-ffmpeg: setup-build
	scripts/check-ffmpeg

run: setup-run build $(DEMO)/street.mp4 $(DEMO)/front.mp4 $(DEMO)/config.yaml
	bin/watchd run --config $(DEMO)/config.yaml --state $(DEMO)/state $(ARGS)

# A test builds another module without the network. That needs more of the module cache than a build fills.
modules: setup-build
	env go mod tidy -diff

# The tests of the second look name its folder themselves, and are skipped if it is not there.
test: setup-test modules
	WATCHD_SECOND_LOOK=off go test -race ./...

# These are too slow under the race detector.
test-second-look: backbone modules
	env go test ./watch ./internal/native/vit

# Seven generated days in a bedroom and in a living room.
week: backbone
	env go test ./watch -run GeneratedDays -v -count 1 -timeout 0 -days 7

# An hour of eight cameras, dropped connections, viewers and reloads. make soak SOAK=12m is shorter.
SOAK := 1h
soak: setup-test
	env go test ./internal/testing/e2e -run '^TestSoak$$' -v -count 1 -timeout 0 -soak $(SOAK)

# make speed CLIPS=FOLDER measures everything in about 30 minutes; ARGS="-runs 1 room" only a part. See docs/speed.md.
speed: setup-run build
	env go run ./internal/testing/speed -clips "$(CLIPS)" $(ARGS)

lint: setup-build $(LINT)/ruff $(NODE)/eslint
	$(LINTERS) golangci-lint run
	$(LINTERS) eslint --config .ci/lint/eslint.config.js --max-warnings 0 internal
	$(LINTERS) tsc --project .ci/lint
	$(LINTERS) ruff check training
	$(LINTERS) ruff format --check training
	$(LINTERS) mypy --config-file training/pyproject.toml training
	$(LINTERS) shellcheck training/rebuild scripts/* .ci/run .ci/footage packaging/build packaging/check* packaging/install packaging/layout packaging/debian/post*

clean:
	rm -rf bin dist share .tools .ci/lint/node_modules

setup-build setup-run setup-test setup-install setup-deb setup-arm64 setup-check:
	@scripts/setup $(@:setup-%=%)

$(DEMO)/street.mp4:
	scripts/demo-footage $@

# This writes side.mp4 too.
$(DEMO)/front.mp4: $(wildcard internal/scene/*.go)
	mkdir -p $(DEMO)
	env go run ./internal/scene/demo $(DEMO)

$(DEMO)/config.yaml: internal/scene/demo/config.yaml
	cp $< $@

$(LINT)/ruff: .ci/lint/environment.yml
	@command -v micromamba >/dev/null || { echo "make lint needs micromamba on PATH, to install the linters" >&2; exit 1; }
	rm -rf .tools/lint
	micromamba create --quiet --yes --prefix "$(CURDIR)/.tools/lint" --file $<
	touch $@

$(NODE)/eslint: .ci/lint/package-lock.json
	$(LINTERS) npm ci --prefix .ci/lint --ignore-scripts --no-audit --no-fund
	touch $@
