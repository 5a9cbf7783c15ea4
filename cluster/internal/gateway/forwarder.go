package gateway

import (
	"errors"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/input"
	"github.com/sightline/sightline/internal/server/host"
	"github.com/sightline/sightline/transport"
)

// forwarder sends on to the workers what clients do, once the host has checked it.
type forwarder struct {
	engine  *engine.Engine
	index   *replica.Index
	mailer  *node.Mailer
	members *node.Members
	// anchors are the entities to which the commands of players with no pawn go.
	anchors map[ecs.PlayerID]*replica.Entry
	// inputsTo has the worker that each player's last input went to.
	inputsTo map[ecs.PlayerID]uint64
	commands *commands
}

// newForwarder tells of resumes and disconnections only if the game has callbacks for them.
func newForwarder(n *node.Node, game *host.Callbacks) *forwarder {
	f := &forwarder{n.Engine, n.World.Index, n.Mailer, n.Members, map[ecs.PlayerID]*replica.Entry{}, map[ecs.PlayerID]uint64{}, nil}
	h := n.Engine.Host
	f.commands = &commands{
		host: h, mailer: n.Mailer, self: n.Members.Self, clock: n.Clock, anchor: f.anchor, queues: map[ecs.PlayerID]*commandQueue{},
		together: n.Clock.Ticks(min(n.Config.Store.Lease, node.DefaultLease) / 2),
	}
	// Inputs leave early by the slack that the gateway lags the workers, as much for the way back, and a tick for a worker
	// to pass them on after a handover.
	h.Feeder.Lead = 2*n.Config.Slack + 1
	for _, kind := range h.Snap.Schema.Commands {
		h.Dispatcher.Handlers.Add(kind, letter.Encoding(kind, func(from ecs.PlayerID, command letter.Value) {
			f.commands.add(letter.New(letter.Command, from, command, f.index))
		}))
	}
	h.Resumed = append(h.Resumed, func(id ecs.PlayerID) {
		if len(game.Resumed) > 0 {
			f.send(letter.Letter{Kind: letter.Resume, Player: id})
		}
	})
	h.Disconnected = append(h.Disconnected, func(id ecs.PlayerID, cause error) {
		if why, _ := errors.AsType[*transport.Closed](cause); len(game.Disconnected) > 0 {
			f.send(letter.New(letter.Disconnect, id, why, nil))
		}
	})
	h.Left = append(h.Left, f.forget)
	return f
}

func (f *forwarder) send(l letter.Letter) { f.mailer.Send(f.anchor(l.Player), l) }

func (f *forwarder) sendInputs(inputs *input.Inputs) {
	for _, kind := range f.engine.Snap.Schema.Inputs {
		for _, in := range inputs.Of(kind) {
			e := f.index.Of(in.Entity)
			if e == nil || !e.Shown {
				continue
			}
			if int(e.Region) < len(f.members.Holders) {
				f.inputsTo[in.Player] = f.members.Holders[e.Region]
			}
			body := letter.InputBody{Value: letter.Encode(kind, in.Value), Key: in.NextKey(), ViewTick: in.ViewTick}
			l := letter.New(letter.Input, in.Player, body, f.index)
			l.Region, l.Entity, l.Tick = e.Region, e.ID, f.engine.Tick+f.engine.Host.Feeder.Lead
			f.mailer.Route(l)
		}
	}
}

// loseInputsTo is for a worker that has died, perhaps with some that it had taken.
func (f *forwarder) loseInputsTo(worker uint64) {
	for id, to := range f.inputsTo {
		if to == worker {
			f.engine.Host.LoseInput(id)
		}
	}
}

func (f *forwarder) forget(id ecs.PlayerID) {
	delete(f.anchors, id)
	delete(f.inputsTo, id)
}

// anchor returns the entity whose worker gets a player's commands: the pawn, or else the oldest that the player owns.
func (f *forwarder) anchor(id ecs.PlayerID) *replica.Entry {
	snap, scene := f.engine.Snap, f.engine.Scene
	if p := snap.Roster.Find(id); p != nil {
		if pawn := f.index.Of(snap.Nodes[f.engine.Audiences.Pawns.Of(p)].Entity); pawn != nil && pawn.Shown {
			return pawn
		}
	}
	oldest := f.anchors[id]
	if oldest != nil && oldest.Shown && scene.Hierarchy.Owner(oldest.Entity) == id {
		return oldest
	}
	oldest = nil
	for entity, owner := range engine.Each[ecs.Owner](scene, scene.IDs.Owner) {
		if owner.Player != id {
			continue
		}
		if e := f.index.Of(entity); e != nil && e.Shown && (oldest == nil || e.ID < oldest.ID) {
			oldest = e
		}
	}
	f.anchors[id] = oldest
	return oldest
}
