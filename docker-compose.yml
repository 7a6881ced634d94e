# A coordinator and any number of runners on one mounted project. See docs/deploy.md.
#
#   export PROJECT_DIR=/path/to/app PROBE_TOKEN=$(openssl rand -hex 32) HOST_UID=$(id -u) HOST_GID=$(id -g)
#   docker compose up --build --wait --scale runner=4
#   docker compose exec coordinator probe-coord run_affected

x-probe: &probe
  build:
    context: .
    dockerfile: deploy/Dockerfile
    args:
      PHP_VERSION: ${PHP_VERSION:-8.4}
      # With no value here, each comes from the variable of that name, or else from the Dockerfile.
      PHP_IMAGE:
      GO_IMAGE:
      COMPOSER_IMAGE:
      UID: ${HOST_UID:-1000}
      GID: ${HOST_GID:-1000}
  environment:
    PROBE_TOKEN: ${PROBE_TOKEN:?set it to a secret such as the output of openssl rand -hex 32}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

# Only the project is shared. Sockets, locks and scratch databases are in each container's own /tmp.
x-project: &project
  type: bind
  source: ${PROJECT_DIR:?set it to the root of a PHP project}
  target: /app

x-health: &health
  interval: 5s
  timeout: 5s
  retries: 3
  start_period: 30s

services:
  # No port is published: whoever reaches the broker with the token can run PHP.
  coordinator:
    <<: *probe
    command: [probe-coord, serve, "--listen=0.0.0.0:4222", --runners=0]
    volumes: [*project]
    healthcheck:
      <<: *health
      test: [CMD-SHELL, "probe-coord status --json | grep -q '\"running\":true'"]

  runner:
    <<: *probe
    command: [probe-runner, "--nats=nats://coordinator:4222", --project=/app, "--slots=${RUNNER_SLOTS:-1}"]
    # A runner tests a copy of the coordinator's files. The mount gives it .env and the other ignored files.
    volumes:
      - <<: *project
        read_only: true
    depends_on: [coordinator]
    healthcheck:
      <<: *health
      test: [CMD, probe-runner, --health, --project=/app]
