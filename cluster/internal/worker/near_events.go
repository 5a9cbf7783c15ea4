package worker

import (
	"math"
	"slices"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/spatial"
)

// nearEvents sends an event for a place only to the gateways that have a player near it. Those make the exact test.
//
// Ghosts are a tick old, so it keeps each event for the pawns that other workers turn out to have moved there in its tick.
// Each letter names its players, or how one came to hear an event would depend on who else is there.
type nearEvents struct {
	config    *node.Config
	engine    *engine.Engine
	regions   *regions
	network   *node.Network
	directory *node.Directory
	clock     *node.Clock
	calm      *node.Calm

	// kept are those of the last second, by tick.
	kept map[uint64][]*nearEvent
	// pawns are as of the tick's commit, or nil until an event needs them.
	pawns []pawn
	// unsent is set once a packet has brought a pawn that is owed an event, until the worker next sends.
	unsent bool
}

type nearEvent struct {
	// body has the cluster's ids for its entities, which may die while it is kept.
	body letter.EventBody
	told map[ecs.PlayerID]bool
}

type pawn struct {
	player ecs.PlayerID
	layer  spatial.Layer
	at     spatial.Point
}

// begin comes before a tick's events are sent.
func (ns *nearEvents) begin() {
	ns.pawns, ns.unsent = nil, false
	for tick := range ns.kept {
		if tick+ns.clock.Second < ns.clock.Tick {
			delete(ns.kept, tick)
		}
	}
}

// send takes the letter of an event, and reports false if any gateway may have a player for it.
func (ns *nearEvents) send(l letter.Letter) bool {
	body, err := codec.Unmarshal[letter.EventBody](l.Body, replica.SameIDs)
	if err != nil || !ns.hasAllPawns(body.To.Centre, body.To.Radius) {
		return false
	}
	if ns.pawns == nil {
		ns.pawns = ns.findPawns()
	}
	event := &nearEvent{body: body, told: map[ecs.PlayerID]bool{}}
	ns.kept[body.Tick] = append(ns.kept[body.Tick], event)
	ns.tell(event, ns.pawns)
	return true
}

// hasAllPawns reports a circle that lies within the band, while every worker is sending its ghosts.
func (ns *nearEvents) hasAllPawns(centre spatial.Point, radius float64) bool {
	if !ns.calm.Passed(ns.clock.Heartbeat, 0) || slices.ContainsFunc(ns.network.Peers, func(p *node.Peer) bool { return p.Foreign }) {
		return false
	}
	g, spare := &ns.config.Grid, ns.config.Band+ns.config.Margin()-radius
	regions := slices.Collect(g.Each(g.Around(centre, math.Abs(spare))))
	if spare >= 0 {
		return slices.ContainsFunc(regions, ns.regions.holds)
	}
	return !slices.ContainsFunc(regions, func(region uint16) bool { return !ns.regions.holds(region) })
}

func (ns *nearEvents) findPawns() []pawn {
	scene, found := ns.engine.Scene, []pawn{}
	for e, claim := range engine.Each[ecs.Pawn](scene, scene.IDs.Pawn) {
		if at, layer, placed := scene.Hierarchy.Place(ns.engine.Snap.Schema, e); placed {
			found = append(found, pawn{claim.Player, layer, at})
		}
	}
	return found
}

// follow calls apply, which takes in another worker's packet, and sends the events of its tick to the pawns that it moves.
func (ns *nearEvents) follow(tick uint64, apply func()) {
	if len(ns.kept[tick]) == 0 {
		apply()
		return
	}
	before := map[pawn]bool{}
	for _, p := range ns.findPawns() {
		before[p] = true
	}
	apply()
	moved := slices.DeleteFunc(ns.findPawns(), func(p pawn) bool { return before[p] })
	for _, event := range ns.kept[tick] {
		sent := ns.tell(event, moved)
		ns.unsent = ns.unsent || sent
	}
}

// listening reports that a packet may yet bring a pawn that is owed an event of the last tick.
func (ns *nearEvents) listening() bool { return len(ns.kept[ns.clock.Tick]) > 0 }

// tell counts a pawn that is within the margin as near, so that one that walks in needs no second letter.
func (ns *nearEvents) tell(event *nearEvent, pawns []pawn) (sent bool) {
	to, near := &event.body.To, []ecs.PlayerID{}
	reach := to.Radius + ns.config.Margin()
	for _, p := range pawns {
		if p.layer == to.Layer && p.at.GroundDistanceSquared(to.Centre) <= reach*reach {
			near = append(near, p.player)
		}
	}
	hearers := slices.DeleteFunc(ns.directory.WithSpectators(near), func(p *node.Player) bool { return event.told[p.ID] })
	for _, gateway := range ns.network.Peers {
		event.body.Only = nil
		for _, p := range hearers {
			if p.MayBeAt(gateway) {
				event.told[p.ID], event.body.Only = true, append(event.body.Only, p.ID)
			}
		}
		if len(event.body.Only) > 0 {
			gateway.Tell(letter.New(letter.Event, 0, event.body, replica.SameIDs))
			sent = true
		}
	}
	return sent
}
