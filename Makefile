PREFIX ?= /usr/local
# Some shells leave the ~ of PREFIX=~/.local as it is.
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
XDG_CACHE_HOME ?= $(HOME)/.cache
PROBE_DEV_CACHE ?= $(XDG_CACHE_HOME)/probe-dev
override PROBE_DEV_CACHE := $(abspath $(PROBE_DEV_CACHE))
export PROBE_DEV_CACHE

SHOP_PHP := $(PROBE_DEV_CACHE)/shop-php

.PHONY: build install dist setup shop demo test test-all lint bench audit faults clean help

build: ## Build bin/probe, bin/probe-coord and bin/probe-runner
	CGO_ENABLED=0 go build -trimpath -ldflags "-X probe/internal/base/buildinfo.version=$(VERSION)" -o bin/ ./cmd/...

install: build ## Install the three binaries in PREFIX/bin (DESTDIR is honoured)
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/probe bin/probe-coord bin/probe-runner "$(DESTDIR)$(PREFIX)/bin"

dist: ## Build the archives, the Composer package and their checksums in dist/ (VERSION, TARGETS)
	@scripts/dist "$(VERSION)" $(TARGETS)

setup: ## Set up the PHP stacks and projects that the tests use, in PROBE_DEV_CACHE
	@scripts/setup/all

shop: ## Install the dependencies of examples/shop
	@scripts/setup/shop

demo: build shop ## Run the example shop's tests with Probe
	cd examples/shop && PROBE_PHP="$(SHOP_PHP)" ../../bin/probe-coord run_affected --no-daemon

# Go's test cache cannot see the PHP stacks or what a subprocess reads, hence -count=1.
# Many tests mostly wait, hence more of them at once than a small machine has cores. The linter vets.
# go test hides the output of a package that passes, so what could not be checked is listed in a file.
go_test = skips=$$(mktemp); status=0; \
	PROBE_TEST_SKIPS=$$skips CGO_ENABLED=1 go test -race -count=1 -parallel=4 -timeout=45m -vet=off $(1) $(TESTFLAGS) ./... || status=$$?; \
	cat $$skips; rm $$skips; exit $$status

test: setup ## Run the tests with the race detector, as CI does (TESTFLAGS go to go test)
	$(call go_test,-short)

test-all: setup ## Also repeat more of them on the older stacks and on MySQL, and check the build for macOS
	@scripts/setup/mysql
	GOOS=darwin go vet ./cmd/...
	$(call go_test)

lint: ## Run golangci-lint, go vet, php -l, a check for undeclared PHP types, PHPStan, shellcheck and the checks of deploy/
	@scripts/lint

ifdef BENCH_HISTORY
bench: build
	go run ./bench/history -apps="$(BENCH_HISTORY)" $(BENCHFLAGS)
else ifdef BENCH_APPS
bench: build
	go run ./bench/apps -apps="$(BENCH_APPS)" $(BENCHFLAGS)
else
# The server, scale, crowd, cost, mutation, checks and fleet benchmarks bring their own app, so BENCH_APP leaves them out. A miss in one does not stop the others.
bench: build $(if $(BENCH_APP),,setup shop) ## Time Probe against plain runners and at scale (BENCH_APPS, BENCH_HISTORY, BENCH_APP, BENCH_FILE, BENCH_CLASS, BENCHFLAGS, SCALEFLAGS)
	status=0; \
	go run ./bench $(if $(BENCH_APP),-app="$(BENCH_APP)",-php="$(SHOP_PHP)") $(if $(BENCH_FILE),-file="$(BENCH_FILE)") $(if $(BENCH_CLASS),-class="$(BENCH_CLASS)") $(BENCHFLAGS) || status=$$?; \
	$(if $(BENCH_APP),,go run ./bench -php="$(SHOP_PHP)" $(BENCHFLAGS) -scenarios=servers || status=$$?;) \
	$(if $(BENCH_APP),,go run ./bench/scale $(SCALEFLAGS) || status=$$?;) \
	$(if $(BENCH_APP),,go run ./bench/crowd -php="$(SHOP_PHP)" || status=$$?;) \
	$(if $(BENCH_APP),,go run ./bench/cost -php="$(SHOP_PHP)" || status=$$?;) \
	$(if $(BENCH_APP),,go run ./bench/mutation -php="$(SHOP_PHP)" || status=$$?;) \
	$(if $(BENCH_APP),,go run ./bench/checks || status=$$?;) \
	$(if $(BENCH_APP),,go run ./bench/fleet || status=$$?;) \
	go run ./bench/transfer $(if $(BENCH_APP),-app="$(BENCH_APP)",-php="$(SHOP_PHP)") $(if $(BENCH_FILE),-file="$(BENCH_FILE)") $(if $(BENCH_CLASS),-class="$(BENCH_CLASS)") || status=$$?; \
	exit $$status
endif

audit: build $(if $(AUDIT_APPS),,shop) ## Inject faults into the shop or other apps, and compare Probe's selection with plain runs (AUDIT_APPS, AUDITFLAGS)
	go run ./bench/audit $(if $(AUDIT_APPS),-apps="$(AUDIT_APPS)") $(AUDITFLAGS)

FAULT_RUNS ?= 300
FAULT_SEED ?= 1
# A run mostly waits for its outage to end, so several share a core.
FAULT_PARALLEL ?= $(shell echo $$((3 * $$(nproc))))

# In the package's own folder, go test shows the tally without -v.
faults: setup ## Run a suite on remote runners under seeded faults (FAULT_RUNS, FAULT_SEED, FAULT_PARALLEL, TESTFLAGS)
	cd e2e && PROBE_TEST_FAULT_RUNS=$(FAULT_RUNS) PROBE_TEST_FAULT_SEED=$(FAULT_SEED) go test -count=1 -timeout=0 -parallel=$(FAULT_PARALLEL) -run '^TestFaults$$' $(TESTFLAGS)

clean: ## Remove the binaries and what was installed in the shop; PROBE_DEV_CACHE stays
	-[ ! -x bin/probe-coord ] || bin/probe-coord stop --project=examples/shop >/dev/null
	rm -rf bin dist
	cd examples/shop && rm -rf vendor composer.lock .probe .phpunit.cache bootstrap/cache/*.php storage/framework/views/*.php

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-8s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
