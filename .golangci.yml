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
    # Imports point down the table in docs/architecture.md. These rules hold its main borders, and
    # internal/test/doctest holds the order of all its rows.
    depguard:
      rules:
        plumbing:
          files: ["${base-path}/internal/{boxtree,cache,codec,compat,delta,dense,frame,parity,layout,parallel,schema,shadow,stream,wire}/**", "${base-path}/{spatial,transport}/**", "!$test"]
          deny:
            - {pkg: github.com/sightline/sightline/ecs, desc: imports point down}
        formats:
          files: ["${base-path}/internal/{boxtree,cache,codec,compat,delta,dense,frame,parity,layout,parallel,schema,shadow,stream,wire}/**", "!$test"]
          deny:
            - {pkg: github.com/sightline/sightline/spatial, desc: imports point down}
            - {pkg: github.com/sightline/sightline/transport, desc: imports point down}
        shared:
          files: ["${base-path}/internal/{boxtree,cache,codec,compat,delta,dense,frame,parity,layout,parallel,schema,shadow,stream,wire}/**", "${base-path}/{ecs,spatial,transport}/**", "${base-path}/internal/{capture,input,message,pawns,policy,scenes,session,snapshot,blend}/**", "!$test"]
          deny:
            - {pkg: github.com/sightline/sightline/systems, desc: imports point down}
            - {pkg: github.com/sightline/sightline/internal/server, desc: imports point down}
            - {pkg: github.com/sightline/sightline/internal/client, desc: imports point down}
        rules:
          files: ["${base-path}/systems/**", "!$test"]
          deny:
            - {pkg: github.com/sightline/sightline/internal/server, desc: imports point down}
            - {pkg: github.com/sightline/sightline/internal/client, desc: imports point down}
        server:
          files: ["${base-path}/{internal/server,internal/engine}/**", "!$test"]
          deny:
            - {pkg: github.com/sightline/sightline/internal/client, desc: the two sides share only formats}
        client:
          files: ["${base-path}/internal/client/**", "!$test"]
          deny:
            - {pkg: github.com/sightline/sightline/internal/server, desc: the two sides share only formats}
            - {pkg: github.com/sightline/sightline/internal/snapshot, desc: the two sides share only formats}
            - {pkg: github.com/sightline/sightline/internal/capture, desc: the two sides share only formats}
        library:
          files: ["${base-path}/*.go", "${base-path}/{ecs,spatial,systems,transport,internal}/**", "!${base-path}/internal/{test,scenario}/**", "!$test"]
          deny:
            - {pkg: github.com/sightline/sightline/cluster, desc: a game links only what it imports}
            - {pkg: github.com/sightline/sightline/internal/test, desc: a game links only what it imports}
            - {pkg: github.com/sightline/sightline/transport/quic, desc: a game links only what it imports}
            - {pkg: github.com/sightline/sightline/transport/ws, desc: a game links only what it imports}
        cluster-formats:
          files: ["${base-path}/cluster/internal/{grid,letter,link,store}/**", "!$test"]
          deny:
            - {pkg: github.com/sightline/sightline/cluster/internal/replica, desc: imports point down}
            - {pkg: github.com/sightline/sightline/cluster/internal/journal, desc: imports point down}
        cluster-nodes:
          files: ["${base-path}/cluster/internal/**", "!$test"]
          deny:
            - {pkg: github.com/sightline/sightline/cluster/internal/worker, desc: imports point down}
            - {pkg: github.com/sightline/sightline/cluster/internal/gateway, desc: imports point down}
        inspector:
          files: ["${base-path}/inspect/**", "!$test"]
          deny:
            - {pkg: github.com/sightline/sightline/systems, desc: it reads through engine.View}
            - {pkg: github.com/sightline/sightline/internal/server, desc: it reads through engine.View}
            - {pkg: github.com/sightline/sightline/internal/capture, desc: it reads through engine.View}
        # Only the packages that handle values of any type, or memory for a kernel, use unsafe.
        safe:
          files: ["$all", "!${base-path}/spatial/**", "!${base-path}/internal/{bindings/clib,cache,codec,delta,dense,layout,snapshot}/**", "!$test"]
          deny:
            - {pkg: unsafe, desc: use a package whose job that is}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
