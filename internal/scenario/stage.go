package scenario

import (
	"slices"
	"strings"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport"
)

// Stage is the servers that share a case's world: one, or a cluster's.
type Stage struct {
	// Workers take the game's calls, and Gateways the connections.
	Workers, Gateways []*sightline.Server
	// Name returns how each worker finds an entity that one of them has now.
	Name func(worker int, e sightline.Entity) func(worker int) sightline.Entity
	// Settle lets every server hear of what another was told.
	Tick, Settle func() error
	Close        func()
	// Lead is how many ticks before its own an input is taken from its client.
	Lead uint64
	// Seat, if set, puts another client than the Go one in each player's place. Tick must then update those.
	Seat func(conn transport.Conn) (Foreign, error)
}

// Builder makes a stage, and calls setup for each of its servers.
type Builder func(schema *sightline.Schema, setup func(*sightline.Server) error, options []sightline.ServerOption) (*Stage, error)

// OneServer is the Builder for a single server.
func OneServer(schema *sightline.Schema, setup func(*sightline.Server) error, options []sightline.ServerOption) (*Stage, error) {
	server, err := sightline.NewServer(sightline.NewWorld(), schema, options...)
	if err != nil {
		return nil, err
	}
	servers := []*sightline.Server{server}
	return &Stage{
		Workers: servers, Gateways: servers, Tick: server.Tick, Settle: func() error { return nil },
		Name: func(_ int, e sightline.Entity) func(int) sightline.Entity {
			return func(int) sightline.Entity { return e }
		},
		Close: func() { server.Shutdown("the case is over") },
	}, setup(server)
}

// A named entity is one that a case has spawned.
type named struct {
	on func(worker int) sightline.Entity
	// worker took the last line about it, in the tick numbered calledAt.
	worker   int
	calledAt uint64
}

// subjectAt says which argument names the entity that a line is about.
var subjectAt = map[string]int{
	"set": 0, "despawn": 0, "dirty": 0, "emit": 1, "pawn": 1, "hide": 1, "show": 1, "reset": 1, "acquire": 2,
}

// chooseWorker makes a line as hard for a cluster as its answers allow. Writes go to the authority, a call that a
// ghost can take goes to a ghost, and all else goes to the workers in turn. Within a tick, the lines about one entity
// stay on one worker, since no other knows of them yet.
func (r *run) chooseWorker(verb string, args []string) {
	workers, now := r.stage.Workers, r.stage.Workers[0].Now()
	r.worker = int(now) % len(workers)
	if subject := r.subject(verb, args); subject != nil {
		writes := verb == "set" || verb == "despawn" || verb == "pawn"
		find := func(ghost bool) int {
			return slices.IndexFunc(workers, func(w *sightline.Server) bool {
				e := subject.on(slices.Index(workers, w))
				return w.Alive(e) && w.IsGhost(e) == ghost
			})
		}
		switch authority, ghost := find(false), find(true); {
		case writes && authority >= 0:
			r.worker = authority
		case subject.calledAt == now:
			r.worker = subject.worker
		case ghost >= 0:
			r.worker = ghost
		case authority >= 0:
			r.worker = authority
		}
		subject.worker, subject.calledAt = r.worker, now
	}
	r.game.Server = workers[r.worker]
}

func (r *run) subject(verb string, args []string) *named {
	if at, found := subjectAt[verb]; found && at < len(args) {
		return r.entities[args[at]]
	}
	for i := 1; i < len(args) && verb == "spawn"; i++ {
		if key, above, _ := strings.Cut(args[i], "="); key == "in" || key == "under" {
			return r.entities[above]
		}
	}
	return nil
}

// handle returns the zero entity for a name that was never given.
func (r *run) handle(n *named) (e sightline.Entity) {
	if n != nil {
		e = n.on(r.worker)
	}
	return e
}
