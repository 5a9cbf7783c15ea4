package host

import (
	"cmp"
	"errors"

	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/stream"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/transport"
)

func (h *Host) receiveFrom(p *peer) {
	var err error
	if p.conn != nil {
		err = h.readFrom(p)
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

// graceOf gives a client from another room the time for its handshake too.
func (h *Host) graceOf(p *peer) uint64 {
	if p.arriving {
		return h.Grace + max(h.HandshakeTime, partingSeconds*uint64(h.TickRate))
	}
	return h.Grace
}

// readFrom returns why the connection has ended, if it has.
func (h *Host) readFrom(p *peer) error {
	heardAt := p.heardAt()
	err := p.flood.Drain(p.conn, func(packet []byte) error { return h.readPacket(p, packet) })
	if p.farewell != nil && p.receiver != nil {
		err = cmp.Or(h.takeFarewell(p), err)
	}
	if now := p.heardAt(); now > heardAt {
		p.traffic.noteRoundTrip(h.tick - now)
		if p.formerToken != (session.Token{}) {
			h.revoke(p, p.formerToken)
			h.revokeFormerToken(p)
		}
	} else if err == nil && h.Timeout != 0 && h.tick-now > h.Timeout {
		err = session.Refusal(transport.TimedOut, "no frame was acked for %d ticks", h.Timeout)
	}
	return err
}

func (h *Host) readPacket(p *peer, packet []byte) error {
	p.traffic.BytesReceived += uint64(len(packet))
	header, payload, err := wire.ParsePacket(packet, p.heardAt())
	switch {
	case err != nil:
	case header.Kind == wire.Hello, header.Kind == wire.FarewellAck && p.leg != 0:
	case header.Kind == wire.Farewell && header.Tick != p.leg && p.leg != 0:
	case header.Kind == wire.Farewell:
		p.farewell = cmp.Or(p.farewell, &session.FarewellInbox{})
		err = p.farewell.Add(payload, message.MaxLastCommands)
	case header.Kind != wire.Reply || header.Parts != 1 || p.receiver == nil:
		err = errors.New("it is no reply to a frame")
	default:
		err = h.readReply(p, header, payload)
	}
	if err != nil {
		return session.Refusal(transport.BadPacket, "a packet: %v", err)
	}
	return nil
}

func (h *Host) readReply(p *peer, header wire.Header, payload []byte) error {
	r, tick := &h.reader, header.Tick
	r.Reset(payload)
	if header.Draws {
		p.receiver.ReadDrawing(r, tick)
	}
	ack := stream.ReadAck(r, tick)
	if ack.Newest < p.leg && r.OK() { // it was for the room before
		return nil
	}
	if tick != 0 { // without a frame, a client has nothing else to say
		p.outbox.ReadAck(r)
		if stamps := p.outbox.TakeHeard(); stamps != nil {
			h.Relay.Heard(p.id, stamps)
		}
		p.inputs.Read(r, tick, h.tick)
		p.commands.Read(r)
	}
	if ack.Newest > p.line.stream.Seen() {
		p.line.movedAt = h.tick
	}
	if err := cmp.Or(r.Finish(), p.receiver.Acknowledge(tick), p.line.stream.Acknowledge(ack)); err != nil {
		return err
	}
	if h.congestion != nil && p.line.congestion.Acknowledge(h.congestion, h.tick, ack) {
		p.line.stream.ExcuseLosses()
	}
	return nil
}
