version: "2"

run:
  timeout: 10m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    # The direction of imports, as docs/architecture.md gives it.
    depguard:
      rules:
        public:
          files: ["${base-path}/graph/**", "${base-path}/jobs/**", "${base-path}/results/**", "${base-path}/shard/**", "!$test"]
          deny:
            - {pkg: probe/internal, desc: the importable packages stand alone}
        broker:
          files: ["${base-path}/internal/**", "!$test"]
          deny:
            - {pkg: github.com/nats-io, desc: only jobs knows NATS}
        settings:
          files: ["${base-path}/internal/**", "!**/internal/project/config/**"]
          deny:
            - {pkg: github.com/spf13/viper, desc: only config reads settings}
        edges:
          files: ["${base-path}/internal/**", "!**/internal/app/cli/**", "!**/internal/app/daemon/**", "!$test"]
          deny:
            - {pkg: probe/internal/app/cli, desc: only cmd imports the command line}
            - {pkg: probe/internal/app/registry, desc: a tool does not know the registry}
            - {pkg: probe/internal/runner/gojobs, desc: only probe-runner links the browser and OpenAPI libraries}
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
