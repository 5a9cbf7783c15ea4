package host

import (
	"cmp"
	"runtime/debug"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/server/commands"
	"github.com/sightline/sightline/internal/server/events"
	"github.com/sightline/sightline/internal/server/inputqueue"
	"github.com/sightline/sightline/internal/server/lobby"
	"github.com/sightline/sightline/internal/server/replication"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/transport"
)

// A peer is a player, with a session from the first handshake until the grace after a disconnection has run out.
type peer struct {
	id   ecs.PlayerID
	conn transport.Conn // nil while disconnected
	// accepted players came through Accept, and leave when their session ends.
	accepted, left bool
	inSession      bool
	// joined is set once the game has heard of the player, and arriving while it waits for a client from another room.
	joined, arriving bool
	// connecting is set while a session waits for the first handshake on a connection that the game has brought.
	connecting bool
	// incoming is an arriving client's handshake, if it has brought its connection along.
	incoming *lobby.Candidate
	// leg is 0 unless the connection has been in another room.
	leg   uint64
	moves moves
	// changedAt is the tick at which it last connected or was disconnected.
	changedAt uint64
	welcome   session.Welcome
	// formerToken stays good until the client has acked the new one.
	formerToken session.Token

	receiver *replication.Receiver // nil until the first commit of its session
	outbox   events.Outbox
	// carriesOn is set while a client is being seated that has shown a token of its session at another gateway.
	carriesOn bool
	former    FormerNames // those of the last such gateway
	commands  commands.Queue
	inputs    inputqueue.Queue
	line      line
	budget    budget
	flood     session.Flood
	farewell  *session.FarewellInbox // nil unless the client has begun to leave
	// failure ends the session once the tick's frames are out. Nobody may leave while inputs are in use or threads send.
	failure error
	traffic traffic
}

// heardAt is the newest frame acked on this connection, or the tick before it began.
func (p *peer) heardAt() uint64 {
	if p.receiver == nil {
		return p.changedAt - 1
	}
	return max(p.receiver.Baseline(), p.changedAt-1)
}

func (p *peer) welcomed() bool { return p.heardAt() >= p.changedAt }

// Send turns a panic in the game's own transport into a broken link. It may be on a goroutine that the game cannot guard.
func (p *peer) Send(packet []byte) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &ecs.PanicError{Value: value, Stack: debug.Stack()}
		}
	}()
	err = p.conn.Send(packet)
	if err != nil && transport.ReasonFor(err).Code == transport.Left {
		return nil // Receive tells of it, after the client's last packets
	}
	return err
}

// peers finds a host's players.
type peers struct {
	// list is by ascending id. It keeps those who have left until the next tick.
	list []*peer
	byID dense.Table[*peer]
}

func (ps *peers) insert(p *peer) {
	at, _ := slices.BinarySearchFunc(ps.list, p.id, func(p *peer, id ecs.PlayerID) int { return cmp.Compare(p.id, id) })
	*ps.byID.Put(uint32(p.id)), ps.list = p, slices.Insert(ps.list, at, p)
}

func (ps *peers) find(id ecs.PlayerID) *peer { return ps.byID.Get(uint32(id)) }

// Has reports whether a player is this host's.
func (ps *peers) Has(id ecs.PlayerID) bool { return ps.find(id) != nil }

// InSession reports a player for whom events are kept.
func (ps *peers) InSession(id ecs.PlayerID) bool {
	p := ps.find(id)
	return p != nil && p.inSession
}

// Players lists those in the game, by id.
func (ps *peers) Players() []ecs.PlayerID {
	ids := make([]ecs.PlayerID, 0, len(ps.list))
	for _, p := range ps.list {
		if !p.left {
			ids = append(ids, p.id)
		}
	}
	return ids
}

// Receiver returns nil for a player who has no client.
func (ps *peers) Receiver(id ecs.PlayerID) *replication.Receiver {
	if p := ps.find(id); p != nil {
		return p.receiver
	}
	return nil
}

// SetBudget reports whether the budget is valid and the player is in the game.
func (ps *peers) SetBudget(id ecs.PlayerID, bytesPerSecond int) bool {
	p := ps.find(id)
	if p == nil || !ValidBudget(bytesPerSecond) {
		return false
	}
	p.budget.perSecond = bytesPerSecond
	return true
}

// LoseInput tells a player's client that a cluster has passed over one of its inputs.
func (ps *peers) LoseInput(id ecs.PlayerID) {
	if p := ps.find(id); p != nil {
		p.inputs.Lost++
	}
}

// ConfirmCommands has the first so many commands of a player's stream acked.
func (ps *peers) ConfirmCommands(id ecs.PlayerID, stream, count uint64) {
	if p := ps.find(id); p != nil {
		p.commands.Confirm(stream, count)
	}
}
