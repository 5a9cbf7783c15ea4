package host

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/server/commands"
	"github.com/sightline/sightline/internal/server/events"
	"github.com/sightline/sightline/internal/server/inputqueue"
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
	// leg is 0 unless the connection has been in another room.
	leg uint64
	// changedAt is the tick at which it last connected or was disconnected.
	changedAt uint64
	welcome   session.Welcome
	// formerToken stays good until the client has acked the new one.
	formerToken session.Token

	receiver *replication.Receiver // nil until the first commit of its session
	outbox   events.Outbox
	// carriesOn is set while a client is being seated that has shown a token of its session at another gateway.
	carriesOn bool
	commands  commands.Queue
	inputs    inputqueue.Queue
	line      line
	budget    budget
	flood     session.Flood
	farewell  *session.FarewellInbox // nil unless the client has begun to leave
	// failure is what a worker thread found, for the tick's own goroutine to act on.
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

// attach makes conn the player's connection, which must have none.
func (h *Host) attach(p *peer, conn transport.Conn, hello *session.Hello, token session.Token) {
	if !p.inSession {
		h.sessions++
	}
	ours := h.tokens[hello.Token] == p
	h.revokeTokens(p, hello.Token)
	h.addToken(token, p)
	if ours {
		p.formerToken = hello.Token
	}
	// A client that has not yet heard that its commands or its world were dropped must be told so again.
	unheard := ours && hello.Token != p.welcome.Token
	keptCommands := ours && !p.arriving && hello.Tick != 0 && (!unheard || p.welcome.KeptCommands)
	keptWorld := keptCommands && p.receiver != nil && p.receiver.Continues(hello.Tick)
	p.welcome = session.Welcome{
		Player: p.id, TickRate: h.TickRate, Token: token, KeptCommands: keptCommands, KeptWorld: keptWorld, Room: h.room,
	}
	if !keptCommands {
		p.commands = commands.Queue{}
	}
	if h.Relay != nil {
		h.relay(p, hello, keptWorld)
	}
	if !keptWorld {
		p.receiver, p.outbox = nil, events.Outbox{}
		p.inputs.Restart(hello.InputsDone)
	} else {
		_ = p.receiver.Acknowledge(hello.Tick) // Continues has checked it
	}
	p.line = line{movedAt: h.tick}
	p.inSession, p.arriving = true, false
	p.conn, p.changedAt, p.flood, p.farewell = conn, h.tick, 0, nil
}

func (h *Host) disconnect(p *peer, cause error) {
	if p.conn == nil {
		return
	}
	h.part(p, transport.ReasonFor(cause))
	p.conn, p.changedAt, p.farewell = nil, h.tick, nil
	for _, callback := range h.Disconnected {
		callback(p.id, cause)
	}
}

func (h *Host) endSession(p *peer) {
	h.revoke(p, p.welcome.Token)
	h.revoke(p, p.formerToken)
	h.revokeTokens(p, session.Token{})
	p.arriving = false
	if p.inSession {
		h.sessions--
	}
	p.inSession, p.receiver, p.outbox, p.commands = false, nil, events.Outbox{}, commands.Queue{}
	p.inputs.Restart(0)
	if p.accepted {
		h.RemovePlayer(p.id, transport.Closed{})
	}
}

// fail ends a connection. The session waits for a resume only if the link was at fault.
func (h *Host) fail(p *peer, cause error) {
	why, final := errors.AsType[*transport.Closed](cause)
	_, panicked := errors.AsType[*ecs.PanicError](cause)
	if panicked || final && (why.Code == transport.BadPacket || why.Code == transport.OverLimit) {
		h.Snap.Report(fmt.Errorf("player %d: %w", p.id, cause))
	}
	h.disconnect(p, cause)
	if final && why.Code != transport.TimedOut {
		h.endSession(p)
	}
}

func (h *Host) failIf(p *peer, code transport.Code, err error) {
	if err != nil {
		h.fail(p, &transport.Closed{Code: code, Reason: err.Error()})
	}
}
