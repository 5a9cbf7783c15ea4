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
            - github.com/sightline/sightline/internal/delta
            - github.com/sightline/sightline/internal/dense
            - github.com/sightline/sightline/internal/frame
            - github.com/sightline/sightline/internal/stream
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
            - github.com/sightline/sightline/internal/delta
            - github.com/sightline/sightline/internal/dense
            - github.com/sightline/sightline/internal/frame
            - github.com/sightline/sightline/internal/stream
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
            - github.com/sightline/sightline/internal/delta
            - github.com/sightline/sightline/internal/dense
            - github.com/sightline/sightline/internal/frame
            - github.com/sightline/sightline/internal/stream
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
            - github.com/sightline/sightline/internal/delta
            - github.com/sightline/sightline/internal/dense
            - github.com/sightline/sightline/internal/frame
            - github.com/sightline/sightline/internal/stream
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
            - github.com/sightline/sightline/internal/delta
            - github.com/sightline/sightline/internal/dense
            - github.com/sightline/sightline/internal/frame
            - github.com/sightline/sightline/internal/stream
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
            - github.com/sightline/sightline/internal/delta
            - github.com/sightline/sightline/internal/dense
            - github.com/sightline/sightline/internal/frame
            - github.com/sightline/sightline/internal/stream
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
            - github.com/sightline/sightline/internal/delta
            - github.com/sightline/sightline/internal/dense
            - github.com/sightline/sightline/internal/frame
            - github.com/sightline/sightline/internal/stream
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
          files: ["${base-path}/internal/server/replication/**", "${base-path}/internal/client/mirror/**", "${base-path}/systems/message/**", "!$test"]
          deny:
            - pkg: github.com/sightline/sightline
              desc: imports point down (docs/architecture.md)
          allow:
            - github.com/sightline/sightline/ecs
            - github.com/sightline/sightline/internal/capture
            - github.com/sightline/sightline/internal/cache
            - github.com/sightline/sightline/internal/codec
            - github.com/sightline/sightline/internal/delta
            - github.com/sightline/sightline/internal/dense
            - github.com/sightline/sightline/internal/frame
            - github.com/sightline/sightline/internal/stream
            - github.com/sightline/sightline/internal/layout
            - github.com/sightline/sightline/internal/parallel
            - github.com/sightline/sightline/internal/schema
            - github.com/sightline/sightline/internal/session
            - github.com/sightline/sightline/internal/snapshot
            - github.com/sightline/sightline/internal/wire
            - github.com/sightline/sightline/spatial
            - github.com/sightline/sightline/systems/audience
            - github.com/sightline/sightline/systems/message
            - github.com/sightline/sightline/internal/client/mirror
            - github.com/sightline/sightline/internal/server/congestion
            - github.com/sightline/sightline/internal/server/replication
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
            - github.com/sightline/sightline/internal/delta
            - github.com/sightline/sightline/internal/dense
            - github.com/sightline/sightline/internal/frame
            - github.com/sightline/sightline/internal/stream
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
            - github.com/sightline/sightline/internal/client/mirror
            - github.com/sightline/sightline/internal/server/congestion
            - github.com/sightline/sightline/internal/server/replication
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
            - github.com/sightline/sightline/internal/delta
            - github.com/sightline/sightline/internal/dense
            - github.com/sightline/sightline/internal/frame
            - github.com/sightline/sightline/internal/stream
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
            - github.com/sightline/sightline/internal/client/mirror
            - github.com/sightline/sightline/internal/server/congestion
            - github.com/sightline/sightline/internal/server/replication
            - github.com/sightline/sightline/systems/spawnpred
            - github.com/sightline/sightline/systems/visibility
            - github.com/sightline/sightline/transport$
        engine:
          list-mode: lax
          files: ["${base-path}/internal/engine/**", "!$test"]
          deny:
            - pkg: github.com/sightline/sightline
              desc: imports point down (docs/architecture.md)
          allow:
            - github.com/sightline/sightline/ecs
            - github.com/sightline/sightline/internal/capture
            - github.com/sightline/sightline/internal/codec
            - github.com/sightline/sightline/internal/host
            - github.com/sightline/sightline/internal/parallel
            - github.com/sightline/sightline/internal/schema
            - github.com/sightline/sightline/internal/snapshot
            - github.com/sightline/sightline/spatial
            - github.com/sightline/sightline/systems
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
        cluster-formats:
          list-mode: lax
          files: ["${base-path}/cluster/internal/grid/**", "${base-path}/cluster/internal/letter/**", "${base-path}/cluster/internal/link/**", "${base-path}/cluster/internal/store/**", "!$test"]
          deny:
            - pkg: github.com/sightline/sightline
              desc: imports point down (docs/architecture.md)
          allow:
            - github.com/sightline/sightline/ecs
            - github.com/sightline/sightline/internal
            - github.com/sightline/sightline/spatial
            - github.com/sightline/sightline/systems
            - github.com/sightline/sightline/transport$
        cluster-entities:
          list-mode: lax
          files: ["${base-path}/cluster/internal/replica/**", "${base-path}/cluster/internal/journal/**", "!$test"]
          deny:
            - pkg: github.com/sightline/sightline
              desc: imports point down (docs/architecture.md)
          allow:
            - github.com/sightline/sightline/ecs
            - github.com/sightline/sightline/internal
            - github.com/sightline/sightline/spatial
            - github.com/sightline/sightline/systems
            - github.com/sightline/sightline/transport$
            - github.com/sightline/sightline/cluster/internal/grid
            - github.com/sightline/sightline/cluster/internal/replica
            - github.com/sightline/sightline/cluster/internal/store
        cluster-nodes:
          list-mode: lax
          files: ["${base-path}/cluster/internal/node/**", "${base-path}/cluster/internal/worker/**", "${base-path}/cluster/internal/gateway/**", "!$test"]
          deny:
            - pkg: github.com/sightline/sightline/cluster$
              desc: imports point down (docs/architecture.md)
            - pkg: github.com/sightline/sightline/cluster/internal/worker
              desc: imports point down (docs/architecture.md)
            - pkg: github.com/sightline/sightline/cluster/internal/gateway
              desc: imports point down (docs/architecture.md)
        inspector:
          list-mode: lax
          files: ["${base-path}/inspect/**", "!$test"]
          deny:
            - pkg: github.com/sightline/sightline/systems
              desc: the inspector reads through engine.View
            - pkg: github.com/sightline/sightline/internal/host
              desc: the inspector reads through engine.View
            - pkg: github.com/sightline/sightline/internal/capture
              desc: the inspector reads through engine.View
        safe:
          list-mode: lax
          files: ["${base-path}/cluster/*.go", "${base-path}/cluster/internal/gateway/**", "${base-path}/cluster/internal/grid/**", "${base-path}/cluster/internal/journal/**", "${base-path}/cluster/internal/link/**", "${base-path}/cluster/internal/node/**", "${base-path}/cluster/internal/store/**", "${base-path}/cluster/internal/worker/**", "${base-path}/inspect/**", "${base-path}/internal/engine/**", "${base-path}/internal/host/**", "${base-path}/metrics/**", "!$test"]
          deny:
            - pkg: unsafe
              desc: only the packages that read values of any type use it
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
