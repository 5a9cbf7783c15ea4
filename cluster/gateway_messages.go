package cluster

import (
	"unsafe"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/systems/predict"
)

// lead is how many ticks early a gateway passes inputs on: the slack by which it lags the workers, as much for the
// way back, and one for a worker to forward an input after a handover.
func (c *Config) lead() uint64 { return uint64(2*c.Slack + 1) }

// takeMessages sends clients' inputs and commands on to workers, once the server has checked them.
func (g *gateway) takeMessages() {
	g.inner.Feeder.Route = predict.Route{Lead: g.config.lead(), Exchange: g.forwardInputs}
	g.inner.Dispatcher.Handlers = nil
	for _, kind := range g.inner.Snap.Schema.Commands {
		g.inner.Dispatcher.Handlers.Add(kind, func(from ecs.PlayerID, value unsafe.Pointer) {
			g.mailTo(g.anchor(from), letter{kind: commandLetter, player: from, body: seal(&g.node, encodeTyped(kind, value))})
		})
	}
}

func (g *gateway) forwardInputs() (relay bool) {
	for _, kind := range g.inner.Snap.Schema.Inputs {
		for _, in := range g.inner.Feeder.Inputs.Of(kind) {
			if e := g.world.Of(in.Entity); e != nil && e.Shown {
				g.noteInput(in.Player, e.Region)
				g.route(letter{
					kind: inputLetter, player: in.Player, region: e.Region, entity: e.ID, tick: g.tick + g.config.lead(),
					body: seal(&g.node, inputBody{encodeTyped(kind, in.Value), in.NextKey(), in.ViewTick}),
				})
			}
		}
	}
	return false
}

func (g *gateway) noteInput(id ecs.PlayerID, region uint16) {
	if p := g.players[id]; p != nil && int(region) < len(g.holders) {
		p.inputsTo = g.holders[region].node
	}
}

// loseInputsTo is for a worker that has died, perhaps with some that it had taken.
func (g *gateway) loseInputsTo(worker uint64) {
	for _, id := range g.inner.Players() {
		if p := g.players[id]; p != nil && p.inputsTo == worker {
			g.loseInput(id)
		}
	}
}

func (g *gateway) loseInput(id ecs.PlayerID) { g.inner.LoseInput(id) }

// anchor returns the entity whose worker gets a player's commands: the pawn, or else the oldest that the player owns.
func (g *gateway) anchor(id ecs.PlayerID) *replica.Entry {
	snap := g.inner.Snap
	if p := snap.Roster.Find(id); p != nil {
		if pawn := g.world.Of(snap.Nodes[g.inner.Audiences.Pawns.Of(p)].Entity); pawn != nil && pawn.Shown {
			return pawn
		}
	}
	oldest := g.anchors[id]
	if oldest != nil && oldest.Shown && g.inner.Scene.Owner(oldest.Entity) == id {
		return oldest
	}
	oldest = nil
	for entity, owner := range sightline.All[ecs.Owner](g.server) {
		if owner.Player != id {
			continue
		}
		if e := g.world.Of(entity); e != nil && e.Shown && (oldest == nil || e.ID < oldest.ID) {
			oldest = e
		}
	}
	g.anchors[id] = oldest
	return oldest
}
