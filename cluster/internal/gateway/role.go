package gateway

import (
	"errors"
	"reflect"

	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/link"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/server/events"
	"github.com/sightline/sightline/internal/server/rewind"
	"github.com/sightline/sightline/systems/visibility"
	"github.com/sightline/sightline/transport"
)

// Greet tells a worker which regions the gateway needs.
func (g *Gateway) Greet(p *node.Peer) { p.Tell(g.interest.letter()) }

// Part gives up what a worker may not have done.
func (g *Gateway) Part(p *node.Peer) {
	if !p.Retiring {
		g.forwarder.loseInputsTo(p.Node)
		g.Joins.failAll()
	}
	if _, held := g.Members.Lease.Term(); held && !p.Retiring && g.Store.Connection.Connected() {
		g.forwarder.commands.noteDeath()
	}
	g.Joins.callRollsAgain()
}

// TakePacket brings the mirror up to date.
func (g *Gateway) TakePacket(p *node.Peer, packet *link.Packet) {
	if len(packet.State)+len(packet.Letters) > 0 {
		g.changed, g.interest.current = true, false
	}
	g.Apply(p, packet)
}

// TakeLetter passes a letter to the part that it is for.
func (g *Gateway) TakeLetter(p *node.Peer, l *letter.Letter) error {
	switch l.Kind {
	case letter.News:
		return letter.Try(l, nil, func(news letter.NewsBody) error { return g.takeNews(p, news) })
	case letter.Acks:
		return letter.Open(l, nil, g.forwarder.commands.takeAcks)
	case letter.OwedEvent:
		return letter.Open(l, nil, func(event journal.Event) { g.owed.take(p.Node, event, g.Arrivals.Age(p, event.Tick) > 0) })
	case letter.Joined, letter.Present, letter.Settled:
		g.Joins.takeReply(p, l)
	case letter.InputLost:
		g.LoseInput(l.Player)
	case letter.Event:
		return letter.Try(l, g.World, func(event letter.EventBody) error { return g.takeEvent(event, g.Arrivals.Age(p, event.Tick)) })
	case letter.Spawned:
		return letter.Open(l, g.World, func(spawned letter.SpawnedBody) {
			g.Engine.Keys.Expect(ecs.SpawnKey{Player: l.Player, Key: spawned.Key}, spawned.Entity)
		})
	default:
		return letter.ErrUnknownKind
	}
	return nil
}

func (g *Gateway) takeNews(from *node.Peer, news letter.NewsBody) error {
	if int(news.Region) >= len(g.Walls.news) || news.Claim == 0 {
		return codec.ErrMalformed
	}
	if news.Claim > g.Walls.news[news.Region].Claim {
		g.World.Copies.Supersede(news.Region, news.Claim)
		g.forwarder.commands.hasten()
		g.Calm.TakeNews(from.Node, news.Region)
	}
	return g.Walls.follow(news)
}

// takeEvent trusts that a newborn was not hidden only for as many ticks as a busy worker may deliver together.
func (g *Gateway) takeEvent(event letter.EventBody, age uint64) error {
	if event.DropsKey {
		g.Engine.Events.DropKey(event.To.Player, event.Key)
		return nil
	}
	kind, value, err := event.Decode(g.Engine.Snap.Schema.Events)
	if err != nil || g.Walls.Unheard > 0 {
		return err
	}
	origin := events.Origin{Only: event.Only}
	if age > 0 {
		origin.Tick = min(event.Tick, g.Clock.Tick)
	}
	if age <= g.Config.Slack {
		origin.Vouched = event.Newborn
	}
	return g.Engine.Events.EmitFrom(origin, kind, value, event.To.Recipients())
}

// Holds is false: a gateway simulates no region.
func (g *Gateway) Holds(uint16) bool { return false }

// RegionChanged has the joins under way wait for the region's new worker too.
func (g *Gateway) RegionChanged(uint16) { g.Joins.callRollsAgain() }

// LoseInput tells a player's client.
func (g *Gateway) LoseInput(id ecs.PlayerID) { g.Engine.Host.LoseInput(id) }

// PolicyApplies only to the players whose views the gateway works out.
func (g *Gateway) PolicyApplies(id ecs.PlayerID) bool { return g.Roster.Enrolled[id] }

// PlayerChanged may change whose sight counts.
func (g *Gateway) PlayerChanged(now, before *node.Player) {
	g.interest.current = false
	if before.Gateway == g.Members.Self && now.Gateway != before.Gateway {
		g.forwarder.forget(now.ID)
		g.forwarder.commands.forget(now.ID)
		g.names.forget(now.ID)
		delete(g.owed.debts, now.ID)
	}
	g.players.changed(now, before)
}

// PlayerLeft ends the player's connection.
func (g *Gateway) PlayerLeft(p *node.Player, why transport.Closed) {
	g.interest.current = false
	g.forwarder.commands.forget(p.ID)
	g.players.left(p.ID, why)
}

// PlayerStayed gives the player's entities their owner again.
func (g *Gateway) PlayerStayed(id ecs.PlayerID) { g.World.Applier.Rewrite(id) }

// readOnly refuses the game's calls on entities.
type readOnly struct {
	engine *engine.Engine
	*replica.Index
}

var errReadOnly = errors.New("cluster: a gateway's world is read-only: make the call on a worker")

func (r readOnly) Call(engine.Verb, ecs.PlayerID, ecs.Entity) bool {
	r.engine.Misuse(errReadOnly)
	return false
}

func (r readOnly) Acquire(ecs.PlayerID, ecs.Entity) (inert visibility.Handle) {
	r.engine.Misuse(errReadOnly)
	return inert
}

func (r readOnly) Release(visibility.Handle) { r.engine.Misuse(errReadOnly) }

func (r readOnly) Attach(_, _ ecs.Entity) error { return errReadOnly }

func (r readOnly) Tell(ecs.Entity, reflect.Value) error { return errReadOnly }

func (r readOnly) LookBack(id ecs.PlayerID, e ecs.Entity, tick float64) (rewind.View, bool) {
	return r.engine.LookBack(id, e, tick)
}
