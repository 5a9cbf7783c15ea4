package gateway

import (
	"slices"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/spatial"
)

// interest works out which regions the gateway's players may soon see, and asks the workers for them.
type interest struct {
	config    *node.Config
	engine    *engine.Engine
	world     *replica.World
	directory *node.Directory
	network   *node.Network
	clock     *node.Clock
	self      uint64

	// until has, by region, the tick until which the gateway needs what is in sight there.
	until []uint64
	// declared has a bit for each region that the workers were last asked for.
	declared []byte
	// current is set while nothing has happened that could change the interest.
	current bool
}

func (in *interest) letter() letter.Letter {
	return letter.Letter{Kind: letter.Interest, Body: in.declared}
}

// update also gives sight to the sources that serve a player here, and takes it from the others.
func (in *interest) update() {
	if in.current {
		return
	}
	in.current = true
	e, mirror, margin := in.engine, in.world.Mirror, in.config.Margin()
	reach := e.Sight.Margin + e.Sight.LookAhead + margin
	for source := range replica.Fetched(mirror.Sources.List()) {
		sight, owner := mirror.Sight(source), e.Scene.Owner(source.Entity)
		seeing := in.directory.Serves(in.self, owner, true) || owner == 0 && in.directory.ServesTeam(in.self, sight.Team)
		mirror.SetSeeing(source, seeing)
		if seeing && spatial.ValidRadius(sight.Radius) {
			in.need(source.Entity, sight.Radius+reach)
		}
	}
	for _, p := range e.Snap.Roster.Players { // for the events near a place
		if pawn := e.Audiences.Pawns.Of(p); pawn != 0 && in.directory.Serves(in.self, p.ID, false) {
			in.need(e.Snap.Nodes[pawn].Entity, margin)
		}
	}
	wanted := make([]byte, (len(in.until)+7)/8)
	for region, until := range in.until {
		if until > in.clock.Tick {
			wanted[region/8] |= 1 << (region % 8)
		}
	}
	if !slices.Equal(wanted, in.declared) {
		in.declared = wanted
		in.network.TellWorkers(in.letter())
	}
}

// need keeps a region for a second longer, so that a source at a border does not have it sent again and again.
func (in *interest) need(around ecs.Entity, distance float64) {
	if at, placed := in.world.Place(around); placed {
		for region := range in.config.Grid.Each(in.config.Grid.Around(at, distance)) {
			in.until[region] = in.clock.Tick + in.clock.Second + 1
		}
	}
}
