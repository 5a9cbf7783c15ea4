package worker

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/engine"
	addressing "github.com/sightline/sightline/internal/server/events"
)

// events sends a tick's events and predicted spawns to the gateways that may have a player for them.
type events struct {
	engine    *engine.Engine
	index     *replica.Index
	network   *node.Network
	directory *node.Directory
	owed      *owedEvents
	near      *nearEvents
	pending   []pendingEvent
}

// A pendingEvent waits until it is known which gateways have the entity that it involves.
type pendingEvent struct {
	// The Body of an owed event's letter is only its value, and refs are the references in that.
	letter letter.Letter
	refs   []codec.Ref
	owed   bool
	to     addressing.Address
	// first is the first involved, if it is this worker's, and had the nodes with a copy of it before or after the commit.
	first *replica.Entry
	had   map[uint64]bool
}

func (p *pendingEvent) noteHolders() {
	if p.first != nil {
		p.first.Holders(func(feed *replica.Feed) { p.had[feed.Node] = true })
	}
}

func (es *events) collect() {
	for emitted := range es.engine.Events.Take {
		if to := emitted.To; emitted.Kind != nil && !emitted.Kind.Unreliable && len(to.Involved) == 0 && !to.Near {
			owed, err := letter.Owe(emitted.Kind, &emitted.Value, es.index)
			es.engine.Misuse(err)
			es.pending = append(es.pending, pendingEvent{letter: letter.Letter{Body: owed}, refs: emitted.Value.Refs, owed: true, to: to})
			continue
		}
		event := pendingEvent{letter: letter.New(letter.Event, 0, es.bodyOf(&emitted), es.index), to: emitted.To}
		if len(event.to.Involved) > 0 {
			if first := es.index.Of(event.to.Involved[0]); first != nil && first.Own {
				event.first, event.had = first, map[uint64]bool{}
			}
		}
		event.noteHolders()
		es.pending = append(es.pending, event)
	}
	for key, e := range es.engine.Keys.Take {
		l := letter.New(letter.Spawned, key.Player, letter.SpawnedBody{Key: key.Key, Entity: e}, es.index)
		es.pending = append(es.pending, pendingEvent{letter: l, to: addressing.Address{Player: key.Player}})
	}
}

func (es *events) bodyOf(emitted *addressing.Emitted) letter.EventBody {
	body := letter.EventBody{DropsKey: emitted.Kind == nil, Key: emitted.Key, To: emitted.To, Tick: es.engine.Tick}
	if emitted.Kind != nil {
		body.Value = letter.Value{Index: uint16(emitted.Kind.Index), Encoded: emitted.Value}
	}
	note := func(e ecs.Entity) {
		if tickOf(es.index.RefID(e)) == body.Tick {
			body.Newborn = append(body.Newborn, e)
		}
	}
	for _, e := range emitted.To.Involved {
		note(e)
	}
	for _, ref := range emitted.Value.Refs {
		note(ref.Entity)
	}
	return body
}

func (es *events) send() {
	es.near.begin()
	for i := range es.pending {
		event := &es.pending[i]
		if event.owed {
			players := es.playersOf(&event.to)
			es.owed.add(journal.Event{Players: players, Value: event.letter.Body, Witnesses: es.witnesses(event.refs, players)})
			continue
		}
		if event.to.Near && es.near.send(event.letter) {
			continue
		}
		event.noteHolders()
		data := event.letter.Bytes()
		for _, p := range es.network.Peers {
			if p.Gateway && es.mayHear(p, event) {
				p.Post(data)
			}
		}
	}
	clear(es.pending)
	es.pending = es.pending[:0]
}

// witnesses follows the commit. A player who is not in this worker's roster has no hides here, and no sight.
func (es *events) witnesses(refs []codec.Ref, players []ecs.PlayerID) map[uint64]journal.Witnesses {
	found := map[uint64]journal.Witnesses{}
	for _, ref := range refs {
		e := es.index.Of(ref.Entity)
		if e == nil || !es.engine.Scene.IsReplicated(e.Entity) {
			continue
		}
		public := es.isPublic(e.Entity)
		some := slices.DeleteFunc(slices.Clone(players), func(id ecs.PlayerID) bool {
			if es.engine.Snap.Roster.Find(id) == nil {
				return !public
			}
			return !es.engine.Receives(id, e.Entity)
		})
		if len(some) == len(players) {
			found[e.ID] = journal.Witnesses{All: true}
		} else if len(some) > 0 {
			found[e.ID] = journal.Witnesses{Players: some}
		}
	}
	return found
}

// isPublic reports that an entity's root, and each above that, has the scope of everyone.
func (es *events) isPublic(e ecs.Entity) bool {
	scene := es.engine.Scene
	for scene.Alive(e) {
		above, piece := scene.Hierarchy.Link(e)
		if !piece && cmp.Or(scene.Scope(e), es.engine.Snap.DefaultScope) != ecs.ScopeEveryone {
			return false
		}
		e = above
	}
	return e.IsZero()
}

// playersOf lists those whom an event for a player, a team or everyone is for, if they may have a client.
func (es *events) playersOf(to *addressing.Address) (players []ecs.PlayerID) {
	if to.Player != 0 {
		if p := es.directory.Players[to.Player]; p != nil && es.owed.mayHaveClient(p) {
			return []ecs.PlayerID{p.ID}
		}
		return nil
	}
	for id, p := range es.directory.Players {
		if es.owed.mayHaveClient(p) && (to.Everyone || es.directory.HearsTeam(p, to.Team)) {
			players = append(players, id)
		}
	}
	slices.Sort(players)
	return players
}

func (es *events) mayHear(p *node.Peer, event *pendingEvent) bool {
	switch to := &event.to; {
	case event.first != nil:
		return event.had[p.Node]
	case len(to.Involved) > 0 || to.Everyone || to.Near, to.Team != 0 && es.directory.SeesAll(p.Node):
		return true
	case to.Team != 0:
		return es.directory.ServesTeam(p.Node, to.Team)
	}
	player := es.directory.Players[event.to.Player]
	return player != nil && player.MayBeAt(p)
}
