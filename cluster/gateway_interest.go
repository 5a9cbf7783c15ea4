package cluster

import (
	"slices"

	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/spatial"
)

// followSources gives sight to those that serve a player here, and asks for the regions that they may soon see.
func (g *gateway) followSources() {
	if g.followed {
		return
	}
	g.followed = true
	reach := g.inner.Sight.Margin + g.inner.Sight.LookAhead + g.config.margin()
	for e := range replica.Fetched(g.world.Sources.List()) {
		sight, owner := g.world.Sight(e), g.inner.Scene.Owner(e.Entity)
		seeing := g.serves(g.id, owner, true) || owner == 0 && g.servesTeam(g.id, sight.Team)
		if g.world.SetSeeing(e, seeing); seeing && spatial.ValidRadius(sight.Radius) {
			g.need(e.Entity, sight.Radius+reach)
		}
	}
	for _, p := range g.inner.Snap.Roster.Players { // for the events near a place
		if pawn := g.inner.Audiences.Pawns.Of(p); pawn != 0 && g.inner.Has(p.ID) {
			g.need(g.inner.Snap.Nodes[pawn].Entity, g.config.margin())
		}
	}
	wanted := make([]byte, (len(g.interest)+7)/8)
	for region, until := range g.interest {
		if until > g.tick {
			wanted[region/8] |= 1 << (region % 8)
		}
	}
	if !slices.Equal(wanted, g.declared) {
		g.declared = wanted
		g.broadcast(letter{kind: interestLetter, body: wanted}, false)
	}
}

// need keeps a region for a second longer, so that a source at a border does not have it sent again and again.
func (g *gateway) need(around ecs.Entity, distance float64) {
	if at, placed := g.world.Place(around); placed {
		for region := range g.config.Grid.each(g.config.Grid.around(at, distance)) {
			g.interest[region] = g.tick + g.second + 1
		}
	}
}
