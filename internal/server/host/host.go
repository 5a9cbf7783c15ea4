// Package host is the server's end of its connections: it admits clients, reads their replies, and sends their frames.
package host

import (
	"io"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/parallel"
	"github.com/sightline/sightline/internal/server/commands"
	"github.com/sightline/sightline/internal/server/events"
	"github.com/sightline/sightline/internal/server/inputqueue"
	"github.com/sightline/sightline/internal/server/lobby"
	"github.com/sightline/sightline/internal/server/replication"
	"github.com/sightline/sightline/internal/server/spawnkeys"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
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
	Snap        *snapshot.Snapshot
	Pool        *parallel.Pool
	Viewers     *visibility.System
	Replication *replication.System
	Events      *events.Events
	Keys        *spawnkeys.Keys
	Dispatcher  *commands.Dispatcher
	Feeder      *inputqueue.Feeder
}

// Host is used from the goroutine that ticks.
type Host struct {
	Config
	Systems
	Callbacks
	// Registry is nil outside a cluster.
	Registry Registry
	// Relay is nil unless Registry is set too.
	Relay Relay
	Lobby *lobby.Lobby
	// Identified is called for each new player who has an identity, before any of the game's callbacks.
	Identified func(player ecs.PlayerID, identity string)

	tick    uint64
	schemas schemas
	peers   []*peer // by ascending player id
	byID    dense.Table[*peer]
	tokens  map[session.Token]*peer
	// sessions counts those that wait for a resume too, since they take as much memory.
	sessions   int
	identities session.Identities
	room       string
	listing    Listing
	shutDown   *transport.Closed
	reader     wire.Reader
	sending
	counting
	// closing are the connections that may still be telling their peers why they ended.
	closing  []<-chan struct{}
	partings []*parting
}

// New makes a host with no players.
func New(config Config, systems Systems) *Host {
	h := &Host{Config: config, Systems: systems, tokens: map[session.Token]*peer{}}
	h.totals.Closed, h.tally = map[transport.Code]uint64{}, replication.NewTally(h.Snap)
	h.listing, h.schemas.own = unlisted{}, session.NewSchema(h.Snap.Schema.Handshake())
	h.Lobby = lobby.New(lobby.Config{
		TickRate: h.TickRate, HandshakeTime: h.HandshakeTime, MaxPending: h.MaxPending, Hook: h.Admit,
		Report: func(err error) { h.Snap.Report(err) }, Close: h.closeConn,
	}, h.seat)
	h.initSending()
	return h
}

// AddPlayer makes a player who has no connection yet.
func (h *Host) AddPlayer() ecs.PlayerID {
	p := &peer{id: h.Snap.Roster.Add(), budget: budget{perSecond: h.Budget}}
	*h.byID.Put(uint32(p.id)), h.peers = p, append(h.peers, p)
	return p.id
}

// RemovePlayer reports whether the player was in the game. The game hears of it while the player still owns things.
func (h *Host) RemovePlayer(id ecs.PlayerID, why transport.Closed) bool {
	p := h.find(id)
	if p == nil {
		return false
	}
	h.byID.Delete(uint32(id))
	p.left = true
	h.identities.Retire(id)
	h.totals.add(p.traffic)
	h.disconnect(p, &why)
	h.endSession(p)
	for _, callback := range h.Left {
		callback(id)
	}
	h.forgetIdentity(id)
	return h.Snap.Roster.Remove(id)
}

func (h *Host) find(id ecs.PlayerID) *peer { return h.byID.Get(uint32(id)) }

// Receiver returns nil for a player who has no client.
func (h *Host) Receiver(id ecs.PlayerID) *replication.Receiver {
	if p := h.find(id); p != nil {
		return p.receiver
	}
	return nil
}

// Players lists those in the game, by id.
func (h *Host) Players() []ecs.PlayerID {
	ids := make([]ecs.PlayerID, 0, len(h.peers))
	for _, p := range h.peers {
		if !p.left {
			ids = append(ids, p.id)
		}
	}
	return ids
}

// Receive takes in handshakes, acks, commands and inputs, before tick is simulated.
func (h *Host) Receive(tick uint64) {
	h.tick = tick
	if len(h.peers) > h.byID.Len() {
		h.peers = slices.DeleteFunc(h.peers, func(p *peer) bool { return p.left })
	}
	h.closing = slices.DeleteFunc(h.closing, isClosed)
	h.stepPartings(func(p *parting) bool { return tick > p.until })
	h.Lobby.Step(tick)
	for i := 0; i < len(h.peers); i++ { // callbacks may add players
		if cache.Outgrown(h.Viewers.Pairs()) {
			h.fetchForReceiving(h.peers[i:])
		}
		h.receiveFrom(h.peers[i])
	}
	h.Feeder.Inputs.Clear()
	for i := 0; i < len(h.peers) && len(h.Snap.Schema.Inputs) > 0; i++ {
		if p := h.peers[i]; p.receiver != nil {
			h.failIf(p, transport.BadPacket, h.Feeder.Feed(&p.inputs, p.id, p.receiver, tick))
		}
	}
}

// fetchForReceiving asks for the memory of peers whose turn is near.
func (h *Host) fetchForReceiving(waiting []*peer) {
	const ahead = 4
	if len(waiting) > 2*ahead {
		cache.FetchAll(waiting[2*ahead])
		cache.Fetch(waiting[ahead].receiver)
	}
}
