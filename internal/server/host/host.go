// Package host is the server's end of its connections: it admits clients, reads their replies, and sends their frames.
package host

import (
	"fmt"
	"io"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/parallel"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/server/commands"
	"github.com/sightline/sightline/internal/server/congestion"
	"github.com/sightline/sightline/internal/server/events"
	"github.com/sightline/sightline/internal/server/inputqueue"
	"github.com/sightline/sightline/internal/server/lobby"
	"github.com/sightline/sightline/internal/server/replication"
	"github.com/sightline/sightline/internal/server/spawnkeys"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/systems/visibility"
	"github.com/sightline/sightline/transport"
)

// Config counts time in ticks. A timeout or a budget of 0 is none.
type Config struct {
	TickRate                      int
	Timeout, HandshakeTime, Grace uint64
	MaxConnections, MaxPending    int
	// Budget is in bytes per second.
	Budget int
	Random io.Reader
	Admit  lobby.Hook
	// NoCongestionControl leaves the size of frames to the budget.
	NoCongestionControl bool
	// AdmitOlderClients describes the schema to a client that has another.
	AdmitOlderClients bool
	// CountEveryFrame makes the bytes per component exact.
	CountEveryFrame bool
}

// Systems are what the host takes its frames from, and hands the replies to.
type Systems struct {
	Deferred    *scenes.Deferred
	Snap        *snapshot.Snapshot
	Pool        *parallel.Pool
	Viewers     *visibility.System
	Replication *replication.System
	Events      *events.Events
	Keys        *spawnkeys.Keys
	Dispatcher  *commands.Dispatcher
	Feeder      *inputqueue.Feeder
}

// shared is what all of a host's parts read.
type shared struct {
	Config
	Systems
	Lobby *lobby.Lobby
	// Registry and Relay are nil outside a cluster.
	Registry Registry
	Relay    Relay

	tick       uint64
	congestion *congestion.Settings // nil without congestion control
	// room and listing are a room's.
	room    string
	listing Listing
}

// Host composes the parts, and runs them in each tick. It is used from the goroutine that ticks.
type Host struct {
	shared
	sessions
	sender
	Room Room

	replies replies
}

// New makes a host with no players.
func New(config Config, systems Systems) *Host {
	h := &Host{shared: shared{Config: config, Systems: systems, listing: unlisted{}}}
	if !h.NoCongestionControl {
		h.congestion = congestion.NewSettings(h.TickRate)
	}
	all := &h.shared
	h.sessions = sessions{shared: all, tokens: tokens{all, map[session.Token]*peer{}}, farewells: farewells{shared: all}}
	h.sender, h.replies, h.Room = sender{shared: all}, replies{shared: all, tokens: &h.tokens}, Room{all, &h.sessions}
	h.schemas = newSchemas(h.Snap.Schema, h.AdmitOlderClients)
	d := &door{all, &h.sessions, h.schemas}
	h.Lobby = lobby.New(lobby.Config{
		TickRate: h.TickRate, HandshakeTime: h.HandshakeTime, MaxPending: h.MaxPending, Hook: h.Admit,
		Report: func(err error) { h.Snap.Report(err) },
	}, d.seat)
	h.initSending()
	return h
}

// Receive takes in handshakes, acks, commands and inputs, before tick is simulated.
func (h *Host) Receive(tick uint64) {
	h.tick = tick
	if len(h.list) > h.byID.Len() {
		h.list = slices.DeleteFunc(h.list, func(p *peer) bool { return p.left })
	}
	h.farewells.step(func(p *parting) bool { return tick > p.until })
	h.Lobby.Step(tick)
	for i := 0; i < len(h.list); i++ { // callbacks may add players
		if cache.Outgrown(h.Viewers.Pairs()) {
			fetchForReceiving(h.list[i:])
		}
		h.receiveFrom(h.list[i])
	}
	h.Feeder.Inputs.Clear()
	for i := 0; i < len(h.list) && len(h.Snap.Schema.Inputs) > 0; i++ {
		if p := h.list[i]; p.receiver != nil {
			if err := h.Feeder.Feed(&p.inputs, p.id, p.receiver, tick); err != nil {
				p.failure = session.Refusal(transport.BadPacket, "%v", err) // the systems may have earlier inputs of theirs
			}
		}
	}
}

// fetchForReceiving asks for the memory of peers whose turn is near.
func fetchForReceiving(waiting []*peer) {
	const ahead = 4
	if len(waiting) > 2*ahead {
		cache.FetchAll(waiting[2*ahead])
		cache.Fetch(waiting[ahead].receiver)
	}
}

func (h *Host) receiveFrom(p *peer) {
	var err error
	if p.conn != nil {
		err = h.replies.readFrom(p)
	}
	// What came before the connection ended still counts: a client may send a last command and leave.
	if err != nil && transport.ReasonFor(err).Code == transport.Left {
		p.commands.Finish()
	}
	if p.receiver != nil {
		if why := h.Dispatcher.Dispatch(&p.commands, p.id, p.receiver, h.tick, func() bool { return !p.left }); why != nil {
			err = why
		}
	}
	if err != nil {
		h.fail(p, err)
	} else if p.conn == nil && p.inSession && h.tick-p.changedAt > h.graceOf(p) {
		h.endSession(p)
	}
}

// graceOf gives a client that has yet to come the time for its handshake too.
func (h *Host) graceOf(p *peer) uint64 {
	if p.arriving || p.connecting {
		return h.Grace + max(h.HandshakeTime, partingSeconds*uint64(h.TickRate))
	}
	return h.Grace
}

// Connect takes a connection that the game knows to be a player's.
func (h *Host) Connect(id ecs.PlayerID, conn transport.Conn) error {
	if conn == nil {
		return fmt.Errorf("the connection for player %d is nil", id)
	} else if h.find(id) == nil {
		return fmt.Errorf("player %d is not in the game: get an id from AddPlayer", id)
	}
	if why := h.Lobby.Connect(id, conn); why != nil {
		return fmt.Errorf("the server has shut down: %w", why)
	}
	if p := h.find(id); !p.inSession && h.count < h.MaxConnections { // so that events are kept from now on
		h.beginSession(p)
		p.connecting = true
	}
	return nil
}

// Send follows each commit.
func (h *Host) Send() {
	failed := h.send(h.list)
	for i := 0; i < len(h.list) && failed; i++ {
		if p := h.list[i]; p.failure != nil {
			failure := p.failure
			p.failure = nil
			h.fail(p, failure)
		}
	}
}
