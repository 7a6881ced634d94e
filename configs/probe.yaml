# Every setting, at its default. Copy what you need to probe.yaml in your project's root.
# Flags beat variables, and variables beat this file. Variables are not read from .env.

# The PHP binary: a name on PATH, or a path. PROBE_PHP
php: php

# Share compiled code between forks. With no daemon, the cache also keeps that of the packages. PROBE_OPCACHE
opcache: true

# Failures listed in a result; `get_failures --id=N` opens any of the rest. PROBE_MAX_FAILURES
max_failures: 20

# What snippets run on: sqlite_memory, test for a slot's own test database, or host for the
# app's own. PROBE_DATABASE
database: sqlite_memory

# Migrate that database as a snippet worker boots. The app's own is never migrated. PROBE_MIGRATE
migrate: true

# PHP that runs once as a snippet worker boots, after the migrations and outside any transaction. PROBE_PREPARE
prepare: ""

# Roll back what each snippet writes through Laravel's connections. PROBE_ISOLATE
isolate: true

# Keep a snippet's mail, jobs, cache, session and broadcasts inside its process. Unless the
# database is host, also discard its changes to files and refuse its programs, requests and writes to Redis. PROBE_HARMLESS
harmless: true

# Fork each snippet from a booted app. With false, or without the pcntl and posix extensions,
# each snippet boots the app. PROBE_FORK
fork: true

# Snippets that may run at once. For tests, see selective.workers. PROBE_WORKERS
workers: 1

# How long a snippet may take, as --timeout-ms. 0 means no limit. PROBE_TIMEOUT_MS
timeout_ms: 5000

# A worker boots the app anew after this many snippets. 0 means never. PROBE_RECYCLE_AFTER
recycle_after: 500

# A snippet's value that is larger than this, as JSON, becomes a marker. PROBE_MAX_VALUE_BYTES
max_value_bytes: 1024

# Files, folders or patterns to compile as a snippet worker boots. PROBE_PRELOAD
preload: []

# How auto_probe chooses.
intelligence:
  # Test files that it runs at most, as --limit. PROBE_AUTO_LIMIT
  limit: 8

  # Ask the endpoint first. PROBE_LLM
  llm: false

  # Its http or https address. A token in PROBE_LLM_KEY is sent with each request. PROBE_LLM_ENDPOINT
  endpoint: ""

  # How long it may take to answer. 0 means no limit. PROBE_LLM_TIMEOUT_MS
  timeout_ms: 10000

# Mutation testing.
mutate:
  # Mutants that mutate_check tries, as --limit. 0 means all. PROBE_MUTATE_LIMIT
  limit: 8

  # A mutant has timed out when a test file takes this long, on top of ten times its usual time. PROBE_MUTATE_TIMEOUT_MS
  timeout_ms: 3000

  # Files and folders that survey leaves out unless --paths names them. * and ** work. PROBE_MUTATE_EXCLUDE
  exclude: [bootstrap, config, database, lang, public, resources, routes]

# property_check.
property:
  # Generated cases, as --cases. PROBE_PROPERTY_CASES
  cases: 20

  # How long the whole check may take. As for each check, 0 means no limit. PROBE_PROPERTY_TIMEOUT_MS
  timeout_ms: 120000

# architecture_check.
architecture:
  # Each rule has a path, forbid_use and optionally except, as in
  # {path: app/Http, forbid_use: ['Illuminate\Support\Facades\DB', dd]}.
  rules: []

# static_check.
static:
  # Empty means phpstan among Composer's binaries. PROBE_PHPSTAN
  binary: ""

  # The level where no phpstan.neon gives one. PROBE_PHPSTAN_LEVEL
  level: 5

  # PHPStan's --memory-limit, such as 1G. Empty means PHP's own. PROBE_PHPSTAN_MEMORY_LIMIT
  memory_limit: ""

  # PROBE_PHPSTAN_TIMEOUT_MS
  timeout_ms: 540000

# type_check.
types:
  # Empty means vue-tsc, else tsc, in node_modules/.bin. PROBE_TSC
  binary: ""

  # As --tsconfig. PROBE_TSCONFIG
  project: tsconfig.json

  # PROBE_TSC_TIMEOUT_MS
  timeout_ms: 300000

# contract_check.
contract:
  # The OpenAPI document, as --spec. Empty means that it is searched for. PROBE_OPENAPI
  spec: ""

  # The id or email of the user who makes the requests, as --auth. PROBE_CONTRACT_AUTH
  auth: ""

  # Headers for every request, as in {X-Tenant: acme}.
  headers: {}

  # Messages for each operation, at most. PROBE_CONTRACT_LIMIT
  limit: 10

  # How long the whole check may take. The top-level timeout_ms bounds each request. PROBE_CONTRACT_TIMEOUT_MS
  timeout_ms: 120000

# probe_browser.
browser:
  # auto, chromium or lightpanda, as --engine. playwright means chromium. PROBE_BROWSER
  engine: auto

  # What a path such as /login is joined to. Empty means APP_URL. PROBE_BASE_URL
  base_url: ""

  # The binary of Chromium or Chrome. Empty means that it is searched for. PROBE_CHROMIUM
  chromium: ""

  # The same, where `chromium` is empty. A Node script here is ignored. PROBE_PLAYWRIGHT
  playwright: ""

  # PROBE_LIGHTPANDA
  lightpanda: lightpanda

  # Keep Chromium between calls. PROBE_BROWSER_PERSISTENT
  persistent: true

  # How long the page and its steps may take. PROBE_BROWSER_TIMEOUT_MS
  timeout_ms: 8000

# formal_check. Each prover is a name on PATH or a path, and Alloy and TLC may be a .jar.
formal:
  # PROBE_ALLOY
  alloy: alloy

  # PROBE_TLA
  tla: tlc

  # PROBE_DAFNY
  dafny: dafny

  # PROBE_LEAN
  lean: lean

  # PROBE_FORMAL_TIMEOUT_MS
  timeout_ms: 120000

# Pipelines by name, each with its steps, as in
# {default: {steps: [{id: pint, phase: formatting, run: vendor/bin/pint --test}, {id: suite, phase: tests, tool: run_affected}]}}.
pipelines: {}

verify:
  # Refuse a receipt of a pipeline that was declared otherwise. With false, a step that was
  # redefined in a file that git ignores goes unnoticed. PROBE_VERIFY_CONFIG_FINGERPRINT
  config_fingerprint: true

selective:
  # pest, phpunit, or the path of either's script. Empty means Pest when it is installed,
  # else PHPUnit. PROBE_TEST_RUNNER
  runner: ""

  # Local runners, as --runners. 0 means one for each usable CPU. PROBE_SELECTIVE_WORKERS
  workers: 0

  # Slots that may run tests at once, over all checkouts on this machine. 0 means one for each usable
  # CPU, and no cap for a call that has --runners or `workers`. PROBE_SELECTIVE_MACHINE_SLOTS
  machine_slots: 0

  # fork, or process to start PHP anew for each job. Without the pcntl and posix extensions
  # it is always process. PROBE_SELECTIVE_MODE
  mode: fork

  # Hops of static references that a change follows; 0 means one, and -1 no limit. PROBE_SELECTIVE_DEPTH
  depth: -1

  # Where a choice would rest on the static graph alone, a suite that is estimated under this
  # runs whole. 0 turns the guard off. PROBE_FULL_SUITE_UNDER_MS
  full_suite_under_ms: 15000

  # How long a green result may be reused, since the clock and outside services change unseen.
  # 0 means for ever. PROBE_SELECTIVE_MAX_AGE
  max_age: 24h

  # Share records and durations with the repository's other git worktrees. PROBE_SELECTIVE_WORKTREES
  worktrees: true

  # How long one test file may take, as --timeout. 0 means no limit. PROBE_SELECTIVE_TIMEOUT_MS
  timeout_ms: 300000

  # Share a slow file's tests between runners, where nothing ties them together. PROBE_SELECTIVE_SPLIT
  split: true

  # More files that no extension such as Imagick or ZipArchive opens, beside docs and front-end
  # sources. The syntax is that of .gitignore; "!*.css" takes a built-in one back. PROBE_SELECTIVE_INERT
  inert: []

  # More variables that matter only to the tests that are seen to read them, beside those of
  # terminals and CI services, as in ["DEPLOY_*"]. "!NAME" makes one count for every test.
  # PROBE_SELECTIVE_INCIDENTAL_VARIABLES
  incidental_variables: []

  # What the commands that tests start read, in the syntax of .gitignore. A test that starts any other
  # depends on every file, unless the command only reads, as `git describe` and `which` do. A key is the
  # first words of a command, as in {pdftotext: [tests/fixtures/], node scripts/chart.js: [scripts/], ffprobe: []}.
  commands: {}

# Work that Laravel repeats is done once. `probe doctor` says which pieces are in use.
prepared:
  # Reuse or copy the migrated database in place of migrating. PROBE_PREPARED_DATABASE
  database: true

  # Read the config files once in each fork. PROBE_PREPARED_CONFIG
  config: true

  # Run the routes files once in each fork. PROBE_PREPARED_ROUTES
  routes: true

  # Discover listeners once in each fork. PROBE_PREPARED_EVENTS
  events: true

  # Parse .env, and look for each model's boot methods, once in each fork. PROBE_PREPARED_BOOT
  boot: true

fleet:
  # Coordinators and runners find each other by this name. Empty means the name in
  # composer.json. PROBE_FLEET_NAME
  name: ""

  # Ignored files and folders that remote runners get all the same, as paths from the root with *
  # and **. For example: [public/build, .env.testing, "storage/*.key"]. PROBE_FLEET_SEND
  send: []

  # A run ends with an error after this long without a fit runner, as --wait. PROBE_FLEET_WAIT_MS
  wait_ms: 60000

# A team's store, through which CI's passes serve every checkout. See docs/team.md.
store:
  # Its NATS server, as in nats://HOST:4223. Empty means that there is none. PROBE_STORE
  url: ""

  # The public keys whose passes count, each as KEY or NAME=KEY. `probe store_key` makes one. PROBE_STORE_WRITERS
  writers: []

  # The project's name in the store. Empty means the name in composer.json. PROBE_STORE_NAME
  name: ""

  # A writer also shares the passes of a run that other machines' runners could join. PROBE_STORE_TRUST_RUNNERS
  trust_runners: false

  # A call waits for the store this long in all, and then goes on without it. PROBE_STORE_TIMEOUT_MS
  timeout_ms: 2000

daemon:
  # Between calls, compile recently used classes on every runner, and keep a process ready. PROBE_DAEMON_WARM
  warm: true

  # The daemon stops after this long without a call. 0 means never. PROBE_DAEMON_IDLE_MS
  idle_ms: 1800000
