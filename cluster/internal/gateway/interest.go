package gateway

import (
	"slices"

	"github.com/sightline/sightline/cluster/internal/grid"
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
	horizon   *horizon

	// until has, by region, the tick until which the gateway needs what is in sight there.
	until []uint64
	// declared has a bit for each region that the workers were last asked for. spare is the one before.
	declared, spare []byte
	// current is set while nothing has happened that could change the interest.
	current bool
	// recalledAt is the last tick in which the remembered places were asked for.
	recalledAt uint64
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
	e, applier := in.engine, in.world.Applier
	for source := range replica.Fetched(applier.Sources.List()) {
		in.follow(source)
	}
	in.horizon.sweep()
	if in.clock.Tick >= in.recalledAt+in.clock.Second/2 { // or what becomes of them would be known only if another player is near
		in.recalledAt = in.clock.Tick
		for place := range e.Viewers.RememberedPlaces {
			in.needAll(in.config.Grid.Around(place.Point, 0))
		}
	}
	wanted := append(in.spare[:0], make([]byte, (len(in.until)+7)/8)...)
	for region, until := range in.until {
		if until > in.clock.Tick {
			wanted[region/8] |= 1 << (region % 8)
		}
	}
	in.spare = wanted
	if !slices.Equal(wanted, in.declared) {
		in.declared, in.spare = wanted, in.declared
		in.network.TellWorkers(in.letter())
	}
}

func (in *interest) follow(source *replica.Entry) {
	e, applier := in.engine, in.world.Applier
	sight, by := applier.Sight(source), request{owner: e.Scene.Hierarchy.Owner(source.Entity)}
	if by.owner == 0 {
		by.team = sight.Team
	}
	seeing := in.directory.Serves(in.self, by.owner, true) || in.directory.ServesTeam(in.self, by.team)
	at, placed := in.world.Tree.Place(source.Entity)
	if !seeing || !placed || !spatial.ValidRadius(sight.Radius) {
		applier.SetSeeing(source, seeing)
		return
	}
	beyond := e.Sight.Margin + e.Sight.LookAhead
	needed := in.config.Grid.Around(at, sight.Radius+beyond+in.config.Margin())
	in.needAll(needed)
	if in.horizon.Delay == 0 {
		applier.SetSeeing(source, true)
		return
	}
	open := in.horizon.distance(by, at, needed) - beyond
	applier.SetSeeing(source, open > 0)
	if shown := (*ecs.Sight)(e.Scene.World.GetUnchecked(source.Entity, e.Scene.IDs.Sight)); shown != nil {
		shown.Radius = min(sight.Radius, open)
	}
}

// needAll keeps regions for a second longer, so that a source at a border does not have one sent again and again.
func (in *interest) needAll(regions grid.Span) {
	for region := range in.config.Grid.Each(regions) {
		in.until[region] = in.clock.Tick + in.clock.Second + 1
	}
}
