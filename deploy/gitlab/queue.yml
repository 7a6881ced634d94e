# Probe as a live queue: runners take work as they come free. Jobs cannot reach each other, so both
# sides join a NATS server of yours that has JetStream.
#
# Copy this to .gitlab-ci.yml, or include it, and set the variables PROBE_SOURCE (a git URL of Probe),
# PROBE_REF (a commit or tag), PROBE_NATS (tls://HOST:4222) and, masked, PROBE_TOKEN.
variables:
  # For tests only. A key that was generated in each job would make every test run again.
  APP_KEY: base64:YS1maXhlZC1rZXktdGhhdC1vbmx5LXRlc3RzLXVzZSE=
  # Keeps this pipeline's runners from leaving with another's run.
  PROBE_FLEET_NAME: pipeline-$CI_PIPELINE_ID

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

tests:
  extends: .probe-php
  needs: [probe-build]
  script:
    # This job runs tests too, so it also finishes when it is retried alone.
    - ': "${PROBE_NATS:?set this variable}"'
    - probe-coord run_affected --junit=.probe/ci/junit.xml
  # Also after a red run, which revokes records.
  cache:
    - <<: *cache
      when: always
  artifacts:
    when: always
    reports:
      junit: .probe/ci/junit.xml

runner:
  extends: .probe-php
  needs: [probe-build]
  parallel: 4
  # The work of a lost runner goes to the others, and the coordinator gives the verdict.
  allow_failure: true
  script:
    - probe-runner --project=. --slots="$(nproc)" --exit-when-done --wait=2m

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
