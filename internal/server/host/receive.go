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

// replies reads what clients send.
type replies struct {
	*shared
	tokens *tokens
	reader wire.Reader
}

// readFrom returns why the connection has ended, if it has.
func (rs *replies) readFrom(p *peer) error {
	heardAt := p.heardAt()
	err := p.flood.Drain(p.conn, func(packet []byte) error { return rs.readPacket(p, packet) })
	if p.farewell != nil && p.receiver != nil {
		err = cmp.Or(rs.takeFarewell(p), err)
	}
	if now := p.heardAt(); now > heardAt {
		p.traffic.noteRoundTrip(rs.tick - now)
		if p.formerToken != (session.Token{}) {
			rs.tokens.removeFormer(p)
		}
	} else if err == nil && rs.Timeout != 0 && rs.tick-now > rs.Timeout {
		err = session.Refusal(transport.TimedOut, "no frame was acked for %d ticks", rs.Timeout)
	}
	return err
}

func (rs *replies) readPacket(p *peer, packet []byte) error {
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
		err = rs.readReply(p, header, payload)
	}
	if err != nil {
		return session.Refusal(transport.BadPacket, "a packet: %v", err)
	}
	return nil
}

func (rs *replies) readReply(p *peer, header wire.Header, payload []byte) error {
	r, tick := &rs.reader, header.Tick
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
			rs.Relay.Heard(p.id, stamps)
		}
		p.inputs.Read(r, tick, rs.tick)
		p.commands.Read(r)
	}
	if ack.Newest > p.line.stream.Seen() {
		p.line.movedAt = rs.tick
	}
	if err := cmp.Or(r.Finish(), p.receiver.Acknowledge(tick), p.line.stream.Acknowledge(ack)); err != nil {
		return err
	}
	if rs.congestion != nil && p.line.congestion.Acknowledge(rs.congestion, rs.tick, ack) {
		p.line.stream.ExcuseLosses()
	}
	return nil
}

// takeFarewell answers a client that is leaving, and returns why its connection ends once all its commands have come.
func (rs *replies) takeFarewell(p *peer) error {
	message, whole := p.farewell.Message()
	dropped := false
	if whole {
		rs.reader.Reset(message)
		dropped = p.commands.ReadLast(&rs.reader)
		if err := rs.reader.Finish(); err != nil {
			return session.Refusal(transport.BadPacket, "a farewell: %v", err)
		}
	}
	// A client that gets no last ack tells its game that the commands may be lost.
	if ack := p.farewell.Ack(p.leg); ack != nil && !dropped {
		_ = p.Send(ack) // the next Receive reports a connection that has ended
	}
	if !whole {
		return nil
	}
	return session.Refusal(transport.Left, session.ClientClosed)
}
