version: "2"

run:
  # In CI it starts with an empty cache, and shares the machine with the tests.
  timeout: 30m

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
    # Imports point one way. Each folder of internal/ may import only those that its rule allows, all of which
    # come before it here. "tool$" is that package alone, since a plain entry also allows whatever starts with it.
    depguard:
      rules:
        base:
          files: ["${base-path}/internal/base/**", "!$test"]
          list-mode: lax
          allow:
            - probe/internal/base
          deny:
            - {pkg: probe/internal, desc: "base knows nothing of projects, tests or tools"}
        project:
          files: ["${base-path}/internal/project/**", "!$test"]
          list-mode: lax
          allow:
            - probe/internal/base
            - probe/internal/project
          deny:
            - {pkg: probe/internal, desc: "project reads a project, and knows nothing of what is done with it"}
        record:
          files: ["${base-path}/internal/record/**", "!$test"]
          list-mode: lax
          allow:
            - probe/internal/base
            - probe/internal/project
            - probe/internal/record
          deny:
            - {pkg: probe/internal, desc: "records know the project, and not how a test is run"}
        protocol:
          files: ["${base-path}/internal/protocol/**", "!$test"]
          list-mode: lax
          allow:
            - probe/internal/base
            - probe/internal/project
            - probe/internal/record
            - probe/internal/protocol
          deny:
            - {pkg: probe/internal, desc: "the protocol is shared by both sides, and imports neither"}
        runner:
          files: ["${base-path}/internal/runner/**", "!$test"]
          list-mode: lax
          allow:
            - probe/internal/base
            - probe/internal/project
            - probe/internal/record
            - probe/internal/protocol
            - probe/internal/runner
          deny:
            - {pkg: probe/internal, desc: "a runner knows the coordinator's side only through the protocol"}
        tool:
          files: ["${base-path}/internal/tool/**", "!$test"]
          list-mode: lax
          allow:
            - probe/internal/base
            - probe/internal/project
            - probe/internal/protocol
            - probe/internal/tool$
            - probe/internal/tool/
          deny:
            - {pkg: probe/internal, desc: "the way to declare a tool knows no tool"}
        coord:
          files: ["${base-path}/internal/coord/**", "!$test"]
          list-mode: lax
          allow:
            - probe/internal/base
            - probe/internal/project
            - probe/internal/protocol
            - probe/internal/tool/lastrun
            - probe/internal/coord
          deny:
            - {pkg: probe/internal, desc: "the coordinator knows no tool and no kind of job"}
        suite:
          files: ["${base-path}/internal/suite/**", "!$test"]
          list-mode: lax
          allow:
            - probe/internal/base
            - probe/internal/project
            - probe/internal/record
            - probe/internal/protocol
            - probe/internal/runner/worker
            - probe/internal/tool$
            - probe/internal/tool/
            - probe/internal/coord
            - probe/internal/suite
          deny:
            - {pkg: probe/internal, desc: "the stages know no tool that calls them"}
        tools:
          files: ["${base-path}/internal/tools/**", "!$test"]
          list-mode: lax
          allow:
            - probe/internal/base
            - probe/internal/project
            - probe/internal/record
            - probe/internal/protocol
            - probe/internal/runner/worker
            - probe/internal/tool$
            - probe/internal/tool/
            - probe/internal/coord
            - probe/internal/suite
            - probe/internal/tools
          deny:
            - {pkg: probe/internal, desc: "a tool does not know how it is called or shown"}
        app:
          files: ["${base-path}/internal/app/**", "!$test"]
          list-mode: lax
          allow:
            - probe/internal/base
            - probe/internal/project
            - probe/internal/record
            - probe/internal/protocol
            - probe/internal/runner
            - probe/internal/tool$
            - probe/internal/tool/
            - probe/internal/coord
            - probe/internal/suite
            - probe/internal/tools
            - probe/internal/app
          deny:
            - {pkg: probe/internal, desc: "testkit is for tests and benchmarks"}
        testkit:
          files: ["${base-path}/internal/testkit/**", "!$test"]
          list-mode: lax
          allow:
            - probe/internal/base
            - probe/internal/project
            - probe/internal/testkit
          deny:
            - {pkg: probe/internal, desc: "testkit is imported by the tests of every folder"}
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
            - {pkg: probe/internal/app/registry, desc: only the command line and the daemon host tools}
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
