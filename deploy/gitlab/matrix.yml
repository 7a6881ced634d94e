# Probe as a matrix: one job plans, several run, one merges. The jobs need no network between them.
#
# Copy this to .gitlab-ci.yml, or include it, and set the variables PROBE_SOURCE (a git URL of Probe)
# and PROBE_REF (a commit or tag).
variables:
  # For tests only. A key that was generated in each job would make every test run again.
  APP_KEY: base64:YS1maXhlZC1rZXktdGhhdC1vbmx5LXRlc3RzLXVzZSE=

# Artifacts must lie in the project. They are kept in .probe/, where Probe does not take them for a change.

# If you have a team's store, only the job `tests` of the default branch writes to it. Make the key a protected variable.
.probe-key:
  before_script:
    - &drop-key if [ "$CI_JOB_NAME:${CI_COMMIT_BRANCH:-}" != "tests:$CI_DEFAULT_BRANCH" ]; then unset PROBE_STORE_KEY; fi

# One build serves every job, since they must all have the same Probe.
probe-build:
  extends: .probe-key
  stage: build
  image: golang:1.26
  script:
    - git init --quiet .probe/source
    - git -C .probe/source fetch --depth=1 "${PROBE_SOURCE:?set this variable}" "${PROBE_REF:?set this variable}"
    - git -C .probe/source checkout --quiet FETCH_HEAD
    - make -C .probe/source build
    - mv .probe/source/bin .probe/bin
  artifacts:
    paths: [.probe/bin]
    expire_in: 1 day

.probe-php:
  stage: test
  image: debian:trixie
  before_script:
    - *drop-key
    - apt-get update -qq
    - apt-get install -qq -y --no-install-recommends ca-certificates composer git jq php-cli php-curl php-mbstring php-opcache php-sqlite3 php-xml unzip
    - export PATH="$CI_PROJECT_DIR/.probe/bin:$PATH"
    - if [ -f .env.example ]; then cp .env.example .env; fi
    - composer install --no-interaction --no-progress
    - mkdir -p .probe/ci

.probe-cache: &cache
  key: probe-$CI_COMMIT_REF_SLUG
  fallback_keys: [probe-$CI_DEFAULT_BRANCH]
  paths: [.probe/cache]

plan:
  extends: .probe-php
  needs: [probe-build]
  variables:
    PROBE_SHARDS: &shards 4
  script:
    - probe-coord plan --shards="$PROBE_SHARDS" --out=.probe/ci/plan.json | tee .probe/ci/planned.json
  cache:
    - <<: *cache
      policy: pull
    # The list of tests, which spares the next plan the loading of each test file.
    - key: catalog
      paths: [.probe/cache/warm/catalog]
  artifacts:
    paths: [.probe/ci]
    expire_in: 1 day

shard:
  extends: .probe-php
  needs: [probe-build, plan]
  parallel: *shards
  # The merge gives the verdict, and is an error if a shard's file is missing.
  allow_failure: true
  script:
    # The number of jobs is fixed, and the plan leaves out a shard that has no work.
    - |
      if jq -e --argjson shard "$CI_NODE_INDEX" '.value.matrix | index($shard)' .probe/ci/planned.json >/dev/null; then
        probe-runner --plan=.probe/ci/plan.json --shard="$CI_NODE_INDEX" --out=".probe/ci/shard-$CI_NODE_INDEX.json"
      fi
  # Compiled packages and the database image, which serve any branch.
  cache:
    - key: warm
      paths: [.probe/cache/warm]
      when: always
  artifacts:
    when: always
    paths: [.probe/ci/shard-*.json]
    expire_in: 1 day

tests:
  extends: .probe-key
  stage: test
  image: debian:trixie
  needs: [probe-build, plan, shard]
  script:
    - .probe/bin/probe-coord merge --plan=.probe/ci/plan.json --junit=.probe/ci/junit.xml .probe/ci/shard-*.json
  # Also after a red run, which revokes records.
  cache:
    - <<: *cache
      when: always
  artifacts:
    when: always
    reports:
      junit: .probe/ci/junit.xml

# GitLab keeps the caches of protected branches apart, so a new branch would not find the default branch's records.
# This copies them to where it looks. Nothing comes back, so a branch cannot make a test count as passed on a protected one.
share-records:
  stage: test
  image: debian:trixie
  needs: [tests]
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - echo "Sharing the records with other branches."
  cache:
    - <<: *cache
      policy: pull
    - key: probe-$CI_DEFAULT_BRANCH
      paths: [.probe/cache]
      unprotect: true
      policy: push
