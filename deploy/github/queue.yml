# Probe as a live queue: runners take work as they come free. Hosted jobs cannot reach each other, so
# both sides join a NATS server of yours that has JetStream.
#
# Copy this to .github/workflows/, set the repository variables PROBE_SOURCE (a git URL of Probe) and
# PROBE_REF (a commit or tag) and the secrets PROBE_NATS (tls://HOST:4222) and PROBE_TOKEN, and make
# `tests` the required check.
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

  tests:
    needs: build
    # GitHub counts a skipped check as passed, so this one runs even if the build failed.
    if: ${{ always() }}
    # Holds the key of the team's store, if you have one. GitHub keeps an environment's secrets from other branches.
    environment: ${{ github.event_name == 'push' && github.ref_name == github.event.repository.default_branch && vars.PROBE_STORE_ENVIRONMENT || '' }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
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
      - name: Restore the cache
        uses: actions/cache/restore@v5
        with:
          path: .probe/cache
          key: probe-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: probe-
      # This job runs tests too, so it also finishes when it is retried alone.
      - name: Coordinate
        env:
          PROBE_NATS: ${{ secrets.PROBE_NATS }}
          PROBE_TOKEN: ${{ secrets.PROBE_TOKEN }}
          # Keeps this workflow's runners from leaving with another's run.
          PROBE_FLEET_NAME: &fleet run-${{ github.run_id }}
          PROBE_STORE_PASSWORD: ${{ secrets.PROBE_STORE_PASSWORD }}
          PROBE_STORE_KEY: ${{ github.event_name == 'push' && github.ref_name == github.event.repository.default_branch && secrets.PROBE_STORE_KEY || '' }}
        run: |
          : "${PROBE_NATS:?set this secret}"
          probe-coord run_affected --junit="$RUNNER_TEMP/junit.xml"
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

  runner:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # The work of a lost runner goes to the others, and the coordinator gives the verdict.
    continue-on-error: true
    strategy:
      fail-fast: false
      matrix:
        runner: [1, 2, 3, 4]
    steps:
      - *checkout
      - *php
      - *download-probe
      - *install-probe
      # For the runner's own .env, and so that the packages need not travel through your server.
      - *install-project
      - name: Take work
        env:
          PROBE_NATS: ${{ secrets.PROBE_NATS }}
          PROBE_TOKEN: ${{ secrets.PROBE_TOKEN }}
          PROBE_FLEET_NAME: *fleet
        run: probe-runner --project=. --slots="$(nproc)" --exit-when-done --wait=2m
