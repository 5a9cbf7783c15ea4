package host

import (
	"errors"

	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/systems/replication"
	"github.com/sightline/sightline/transport"
)

const (
	// packetsPerTick is the steady rate that one client may send. Twice as many are read, to clear a backlog.
	packetsPerTick = 32
	// packetBurst is how many packets past that rate end the connection.
	packetBurst = 1024
)

// flood counts a connection's packets past the steady rate.
type flood int

// drain hands read a bounded number of packets, so that no client can stall the tick.
func (f *flood) drain(conn transport.Conn, read func([]byte) error) error {
	*f = max(0, *f-packetsPerTick)
	for range 2 * packetsPerTick {
		packet, err := conn.Receive()
		switch *f++; {
		case packet == nil:
			*f--
			return err
		case len(packet) > transport.MaxPacket:
			return refusal(transport.OverLimit, "a packet of %d bytes is past the limit of %d", len(packet), transport.MaxPacket)
		case *f > packetsPerTick+packetBurst:
			return refusal(transport.OverLimit, "packets came faster than the limit of %d a tick", packetsPerTick)
		}
		if err := read(packet); err != nil {
			return err
		}
	}
	return nil
}

func (h *Host) receiveFrom(p *peer) {
	if p.conn == nil {
		if p.inSession && h.tick-p.changedAt > h.Grace {
			h.endSession(p)
		}
		return
	}
	heardAt := p.heardAt()
	err := p.flood.drain(p.conn, func(packet []byte) error { return h.readPacket(p, packet) })
	if now := p.heardAt(); now > heardAt {
		if p.traffic.noteRoundTrip(h.tick - now); p.formerToken != (session.Token{}) {
			h.revoke(p, p.formerToken)
			h.revokeFormerToken(p)
		}
	} else if err == nil && h.Timeout != 0 && h.tick-now > h.Timeout {
		err = refusal(transport.TimedOut, "no frame was acked for %d ticks", h.Timeout)
	}
	// What came before the connection ended still counts: a client may send a last command and leave.
	if p.receiver != nil {
		if why := h.Dispatcher.Dispatch(&p.commands, p.id, p.receiver, h.tick, func() bool { return !p.left }); why != nil {
			err = why
		}
	}
	if err != nil {
		h.fail(p, err)
	}
}

func (h *Host) readPacket(p *peer, packet []byte) error {
	p.traffic.BytesReceived += uint64(len(packet))
	header, payload, err := wire.ParsePacket(packet, p.heardAt())
	switch {
	case err != nil:
	case header.Kind == wire.Hello:
	case header.Kind != wire.Reply || header.Parts != 1 || p.receiver == nil:
		err = errors.New("it is no reply to a frame")
	default:
		err = h.readReply(p, header.Tick, payload)
	}
	if err != nil {
		return refusal(transport.BadPacket, "a packet: %v", err)
	}
	return nil
}

func (h *Host) readReply(p *peer, tick uint64, payload []byte) error {
	r := &h.reader
	r.Reset(payload)
	ack := replication.ReadAck(r, tick)
	p.outbox.ReadAck(r)
	p.inputs.Read(r, tick, h.tick)
	p.commands.Read(r)
	if err := r.Finish(); err != nil {
		return err
	}
	return p.receiver.Acknowledge(ack)
}
