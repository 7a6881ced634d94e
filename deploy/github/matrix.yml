# Probe as a matrix: one job plans, several run, one merges. The jobs need no network between them.
#
# Copy this to .github/workflows/, set the repository variables PROBE_SOURCE (a git URL of Probe) and
# PROBE_REF (a commit or tag), and make `tests` the required check.
name: Tests

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  # For tests only. A key that was generated in each job would make every test run again.
  APP_KEY: base64:YS1maXhlZC1rZXktdGhhdC1vbmx5LXRlc3RzLXVzZSE=

jobs:
  # One build serves every job, since they must all have the same Probe.
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - name: Fetch Probe
        env:
          PROBE_SOURCE: ${{ vars.PROBE_SOURCE }}
          PROBE_REF: ${{ vars.PROBE_REF }}
        run: |
          git init --quiet .
          git fetch --depth=1 "${PROBE_SOURCE:?set this repository variable}" "${PROBE_REF:?set this repository variable}"
          git checkout --quiet FETCH_HEAD
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make build
      - uses: actions/upload-artifact@v6
        with:
          name: probe
          path: bin
          overwrite: true

  plan:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
      # Keeps this plan's shards apart from those of an earlier attempt's plan.
      attempt: ${{ github.run_attempt }}
    steps:
      - &checkout
        uses: actions/checkout@v6
        with:
          persist-credentials: false
      - &php
        uses: shivammathur/setup-php@v2
        with:
          php-version: "8.4"
          extensions: mbstring, opcache, pcntl, pdo_sqlite, posix
          coverage: none
      - &download-probe
        uses: actions/download-artifact@v7
        with:
          name: probe
          path: ${{ runner.temp }}/bin
      - &install-probe
        name: Install Probe
        run: |
          chmod +x "$RUNNER_TEMP"/bin/*
          echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"
      - &install-project
        name: Install the project
        run: |
          if [ -f .env.example ]; then cp .env.example .env; fi
          composer install --no-interaction --no-progress
      - &restore-cache
        uses: actions/cache/restore@v5
        with:
          path: .probe/cache
          key: probe-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: probe-
      # The list of tests, which spares the next plan the loading of each test file.
      - uses: actions/cache/restore@v5
        with:
          path: .probe/cache/warm/catalog
          key: catalog-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: catalog-
      - name: Plan
        id: plan
        env:
          PROBE_STORE_PASSWORD: ${{ secrets.PROBE_STORE_PASSWORD }}
        run: |
          probe-coord plan --shards=4 --out="$RUNNER_TEMP/plan.json" | tee "$RUNNER_TEMP/planned.json"
          echo "matrix=$(jq -c .value.matrix "$RUNNER_TEMP/planned.json")" >>"$GITHUB_OUTPUT"
      - uses: actions/cache/save@v5
        with:
          path: .probe/cache/warm/catalog
          key: catalog-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v6
        with:
          name: plan
          path: ${{ runner.temp }}/plan.json
          overwrite: true

  shard:
    needs: plan
    # GitHub refuses an empty matrix, which is what a change that affects no test gives.
    if: ${{ needs.plan.outputs.matrix != '[]' }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - *checkout
      - *php
      - *download-probe
      - *install-probe
      - *install-project
      - &download-plan
        uses: actions/download-artifact@v7
        with:
          name: plan
          path: ${{ runner.temp }}
      # Compiled packages and the database image. All shards make much the same, so one saves them.
      - uses: actions/cache/restore@v5
        with:
          path: .probe/cache/warm
          key: warm-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: warm-
      - name: Run the shard
        env:
          PROBE_SHARD: ${{ matrix.shard }}
        run: probe-runner --plan="$RUNNER_TEMP/plan.json" --shard="$PROBE_SHARD" --out="$RUNNER_TEMP/shard-$PROBE_SHARD-$GITHUB_RUN_ATTEMPT.json"
      - if: ${{ !cancelled() && matrix.shard == 1 }}
        uses: actions/cache/save@v5
        with:
          path: .probe/cache/warm
          key: warm-${{ github.run_id }}-${{ github.run_attempt }}
      # Each attempt has its own name, so that the merge can tell a flaky test.
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: shard-${{ needs.plan.outputs.attempt }}-${{ matrix.shard }}-${{ github.run_attempt }}
          path: ${{ runner.temp }}/shard-*.json

  tests:
    needs: [plan, shard]
    # GitHub counts a skipped check as passed, so this one runs whatever became of the others.
    if: ${{ always() }}
    # Holds the key of the team's store, if you have one. GitHub keeps an environment's secrets from other branches.
    environment: ${{ github.event_name == 'push' && github.ref_name == github.event.repository.default_branch && vars.PROBE_STORE_ENVIRONMENT || '' }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - *checkout
      - *download-probe
      - *install-probe
      - *restore-cache
      - *download-plan
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-${{ needs.plan.outputs.attempt }}-*
          merge-multiple: true
          path: ${{ runner.temp }}
      - name: Merge
        env:
          PROBE_STORE_PASSWORD: ${{ secrets.PROBE_STORE_PASSWORD }}
          PROBE_STORE_KEY: ${{ github.event_name == 'push' && github.ref_name == github.event.repository.default_branch && secrets.PROBE_STORE_KEY || '' }}
        run: probe-coord merge --plan="$RUNNER_TEMP/plan.json" --junit="$RUNNER_TEMP/junit.xml" "$RUNNER_TEMP"/shard-*.json
      # Also after a red run, which revokes records.
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v5
        with:
          path: .probe/cache
          key: probe-${{ github.run_id }}-${{ github.run_attempt }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: junit
          path: ${{ runner.temp }}/junit.xml
          overwrite: true
