version: "2"

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    misspell:
      mode: restricted
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: unused-parameter
        - name: var-naming
    # Imports point down. Each layer lists the project's packages that it may use: its own and those beneath it.
    depguard:
      rules:
        plumbing:
          list-mode: lax
          files: ["${base-path}/internal/codec/**", "${base-path}/internal/dense/**", "${base-path}/internal/wire/**", "${base-path}/internal/schema/**", "${base-path}/internal/parallel/**", "${base-path}/internal/layout/**", "!$test"]
          deny:
            - pkg: github.com/sightline/sightline
              desc: imports point down (docs/architecture.md)
          allow:
            - github.com/sightline/sightline/internal/cache
            - github.com/sightline/sightline/internal/codec
            - github.com/sightline/sightline/internal/dense
            - github.com/sightline/sightline/internal/layout
            - github.com/sightline/sightline/internal/parallel
            - github.com/sightline/sightline/internal/schema
            - github.com/sightline/sightline/internal/wire
        transport:
          list-mode: lax
          files: ["${base-path}/transport/**", "!$test"]
          deny:
            - pkg: github.com/sightline/sightline
              desc: imports point down (docs/architecture.md)
          allow:
            - github.com/sightline/sightline/internal/cache
            - github.com/sightline/sightline/internal/codec
            - github.com/sightline/sightline/internal/dense
            - github.com/sightline/sightline/internal/layout
            - github.com/sightline/sightline/internal/parallel
            - github.com/sightline/sightline/internal/schema
            - github.com/sightline/sightline/internal/wire
            - github.com/sightline/sightline/transport
        spatial:
          list-mode: lax
          files: ["${base-path}/spatial/**", "!$test"]
          deny:
            - pkg: github.com/sightline/sightline
              desc: imports point down (docs/architecture.md)
          allow:
            - github.com/sightline/sightline/internal/cache
            - github.com/sightline/sightline/internal/codec
            - github.com/sightline/sightline/internal/dense
            - github.com/sightline/sightline/internal/layout
            - github.com/sightline/sightline/internal/parallel
            - github.com/sightline/sightline/internal/schema
            - github.com/sightline/sightline/internal/wire
            - github.com/sightline/sightline/spatial
            - github.com/sightline/sightline/transport$
        ecs:
          list-mode: lax
          files: ["${base-path}/ecs/**", "!$test"]
          deny:
            - pkg: github.com/sightline/sightline
              desc: imports point down (docs/architecture.md)
          allow:
            - github.com/sightline/sightline/ecs
            - github.com/sightline/sightline/internal/cache
            - github.com/sightline/sightline/internal/codec
            - github.com/sightline/sightline/internal/dense
            - github.com/sightline/sightline/internal/layout
            - github.com/sightline/sightline/internal/parallel
            - github.com/sightline/sightline/internal/schema
            - github.com/sightline/sightline/internal/wire
            - github.com/sightline/sightline/spatial
            - github.com/sightline/sightline/transport$
        state:
          list-mode: lax
          files: ["${base-path}/internal/snapshot/**", "${base-path}/internal/capture/**", "${base-path}/internal/session/**", "!$test"]
          deny:
            - pkg: github.com/sightline/sightline
              desc: imports point down (docs/architecture.md)
          allow:
            - github.com/sightline/sightline/ecs
            - github.com/sightline/sightline/internal/capture
            - github.com/sightline/sightline/internal/cache
            - github.com/sightline/sightline/internal/codec
            - github.com/sightline/sightline/internal/dense
            - github.com/sightline/sightline/internal/layout
            - github.com/sightline/sightline/internal/parallel
            - github.com/sightline/sightline/internal/schema
            - github.com/sightline/sightline/internal/session
            - github.com/sightline/sightline/internal/snapshot
            - github.com/sightline/sightline/internal/wire
            - github.com/sightline/sightline/spatial
            - github.com/sightline/sightline/transport$
        visibility:
          list-mode: lax
          files: ["${base-path}/systems/visibility/**", "!$test"]
          deny:
            - pkg: github.com/sightline/sightline
              desc: imports point down (docs/architecture.md)
          allow:
            - github.com/sightline/sightline/ecs
            - github.com/sightline/sightline/internal/capture
            - github.com/sightline/sightline/internal/cache
            - github.com/sightline/sightline/internal/codec
            - github.com/sightline/sightline/internal/dense
            - github.com/sightline/sightline/internal/layout
            - github.com/sightline/sightline/internal/parallel
            - github.com/sightline/sightline/internal/schema
            - github.com/sightline/sightline/internal/session
            - github.com/sightline/sightline/internal/snapshot
            - github.com/sightline/sightline/internal/wire
            - github.com/sightline/sightline/spatial
            - github.com/sightline/sightline/systems/visibility
            - github.com/sightline/sightline/transport$
        audience:
          list-mode: lax
          files: ["${base-path}/systems/audience/**", "!$test"]
          deny:
            - pkg: github.com/sightline/sightline
              desc: imports point down (docs/architecture.md)
          allow:
            - github.com/sightline/sightline/ecs
            - github.com/sightline/sightline/internal/capture
            - github.com/sightline/sightline/internal/cache
            - github.com/sightline/sightline/internal/codec
            - github.com/sightline/sightline/internal/dense
            - github.com/sightline/sightline/internal/layout
            - github.com/sightline/sightline/internal/parallel
            - github.com/sightline/sightline/internal/schema
            - github.com/sightline/sightline/internal/session
            - github.com/sightline/sightline/internal/snapshot
            - github.com/sightline/sightline/internal/wire
            - github.com/sightline/sightline/spatial
            - github.com/sightline/sightline/systems/audience
            - github.com/sightline/sightline/systems/visibility
            - github.com/sightline/sightline/transport$
        replication:
          list-mode: lax
          files: ["${base-path}/systems/replication/**", "${base-path}/systems/message/**", "!$test"]
          deny:
            - pkg: github.com/sightline/sightline
              desc: imports point down (docs/architecture.md)
          allow:
            - github.com/sightline/sightline/ecs
            - github.com/sightline/sightline/internal/capture
            - github.com/sightline/sightline/internal/cache
            - github.com/sightline/sightline/internal/codec
            - github.com/sightline/sightline/internal/dense
            - github.com/sightline/sightline/internal/layout
            - github.com/sightline/sightline/internal/parallel
            - github.com/sightline/sightline/internal/schema
            - github.com/sightline/sightline/internal/session
            - github.com/sightline/sightline/internal/snapshot
            - github.com/sightline/sightline/internal/wire
            - github.com/sightline/sightline/spatial
            - github.com/sightline/sightline/systems/audience
            - github.com/sightline/sightline/systems/message
            - github.com/sightline/sightline/systems/replication
            - github.com/sightline/sightline/systems/visibility
            - github.com/sightline/sightline/transport$
        prediction:
          list-mode: lax
          files: ["${base-path}/systems/spawnpred/**", "${base-path}/systems/predict/**", "!$test"]
          deny:
            - pkg: github.com/sightline/sightline
              desc: imports point down (docs/architecture.md)
          allow:
            - github.com/sightline/sightline/ecs
            - github.com/sightline/sightline/internal/capture
            - github.com/sightline/sightline/internal/cache
            - github.com/sightline/sightline/internal/codec
            - github.com/sightline/sightline/internal/dense
            - github.com/sightline/sightline/internal/layout
            - github.com/sightline/sightline/internal/parallel
            - github.com/sightline/sightline/internal/schema
            - github.com/sightline/sightline/internal/session
            - github.com/sightline/sightline/internal/snapshot
            - github.com/sightline/sightline/internal/wire
            - github.com/sightline/sightline/spatial
            - github.com/sightline/sightline/systems/audience
            - github.com/sightline/sightline/systems/message
            - github.com/sightline/sightline/systems/predict
            - github.com/sightline/sightline/systems/replication
            - github.com/sightline/sightline/systems/spawnpred
            - github.com/sightline/sightline/systems/visibility
            - github.com/sightline/sightline/transport$
        connections:
          list-mode: lax
          files: ["${base-path}/internal/host/**", "${base-path}/internal/guest/**", "!$test"]
          deny:
            - pkg: github.com/sightline/sightline
              desc: imports point down (docs/architecture.md)
          allow:
            - github.com/sightline/sightline/ecs
            - github.com/sightline/sightline/internal/capture
            - github.com/sightline/sightline/internal/cache
            - github.com/sightline/sightline/internal/codec
            - github.com/sightline/sightline/internal/dense
            - github.com/sightline/sightline/internal/guest
            - github.com/sightline/sightline/internal/host
            - github.com/sightline/sightline/internal/layout
            - github.com/sightline/sightline/internal/parallel
            - github.com/sightline/sightline/internal/schema
            - github.com/sightline/sightline/internal/session
            - github.com/sightline/sightline/internal/snapshot
            - github.com/sightline/sightline/internal/wire
            - github.com/sightline/sightline/spatial
            - github.com/sightline/sightline/systems/audience
            - github.com/sightline/sightline/systems/message
            - github.com/sightline/sightline/systems/predict
            - github.com/sightline/sightline/systems/replication
            - github.com/sightline/sightline/systems/spawnpred
            - github.com/sightline/sightline/systems/visibility
            - github.com/sightline/sightline/transport$
        root:
          list-mode: lax
          files: ["${base-path}/*.go", "!$test"]
          deny:
            - pkg: github.com/sightline/sightline
              desc: imports point down (docs/architecture.md)
          allow:
            - github.com/sightline/sightline/ecs
            - github.com/sightline/sightline/internal
            - github.com/sightline/sightline/spatial
            - github.com/sightline/sightline/systems
            - github.com/sightline/sightline/transport$
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
