package session

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/sightline/sightline/internal/wire"
)

// A farewell is the last message of a session: the commands or the reliable events that the peer has not acked.
// It needs neither frames nor replies. Its parts are sent in turn until each is acked.

// ClientClosed is the reason of a client that leaves.
const ClientClosed = "the client was closed"

// A side that has nothing else to do sends its farewell in steps of real time.
const (
	FarewellStep = time.Second / 60
	// QuietSteps is the most for which it waits on a peer that acks nothing.
	QuietSteps = 60
	mostSteps  = 180
)

const (
	farewellPartSize = wire.PartSize - 2*binary.MaxVarintLen16
	partsPerStep     = 8
	// restSteps pass between two rounds, so that acks can come and a slow line is not swamped.
	restSteps = 3
)

// Farewell is the sending end.
type Farewell struct {
	message     []byte
	leg         uint64
	acked       []bool // by part
	missing     int
	next, rest  int
	steps, last int // last is the step in which a part was last acked
	packet      []byte
}

// NewFarewell keeps message. leg is that of the session which ends.
func NewFarewell(message []byte, leg uint64) *Farewell {
	parts := max(1, (len(message)+farewellPartSize-1)/farewellPartSize)
	return &Farewell{message: message, leg: leg, acked: make([]bool, parts), missing: parts}
}

// Delivered reports that the peer has acked every part.
func (f *Farewell) Delivered() bool { return f.missing == 0 }

// Hopeless reports that a wait in real time should end.
func (f *Farewell) Hopeless() bool { return f.steps >= mostSteps || f.steps-f.last >= QuietSteps }

// Step sends the next few parts that are not acked.
func (f *Farewell) Step(send func(packet []byte)) {
	f.steps++
	if f.rest > 0 {
		f.rest--
		return
	}
	for sent := 0; sent < partsPerStep && f.next < len(f.acked); f.next++ {
		if f.acked[f.next] {
			continue
		}
		f.packet = legHeader(wire.Farewell, f.leg).AppendPacket(f.packet[:0], nil)
		f.packet = binary.AppendUvarint(binary.AppendUvarint(f.packet, uint64(f.next)), uint64(len(f.acked)))
		f.packet = append(f.packet, f.message[f.next*farewellPartSize:min(len(f.message), (f.next+1)*farewellPartSize)]...)
		send(f.packet)
		sent++
	}
	if f.next == len(f.acked) {
		f.next, f.rest = 0, restSteps
	}
}

// Read takes any packet from the peer, and heeds only the acks of a farewell.
func (f *Farewell) Read(packet []byte) {
	header, bits, err := wire.ParsePacket(packet, 0)
	if err != nil || header.Kind != wire.FarewellAck || header.Tick != f.leg {
		return
	}
	for part := range min(len(f.acked), 8*len(bits)) {
		if bits[part/8]>>(part%8)&1 != 0 && !f.acked[part] {
			f.acked[part], f.missing, f.last = true, f.missing-1, f.steps
		}
	}
}

// FarewellInbox is the receiving end. Its memory follows the parts that came. The zero value has none.
type FarewellInbox struct {
	parts   map[int][]byte
	count   int
	mustAck bool
}

var errBadFarewell = errors.New("a part of a farewell is malformed, or the whole is past its limit")

// Add takes the payload of a packet. limit bounds the whole message, in bytes.
func (in *FarewellInbox) Add(payload []byte, limit int) error {
	part, first := binary.Uvarint(payload)
	count, second := binary.Uvarint(payload[max(first, 0):])
	if first <= 0 || second <= 0 || part >= count || count > uint64(limit/farewellPartSize+1) || in.count != 0 && int(count) != in.count {
		return errBadFarewell
	}
	if in.parts == nil {
		in.parts = map[int][]byte{}
	}
	in.parts[int(part)] = append(in.parts[int(part)][:0], payload[first+second:]...)
	in.count, in.mustAck = int(count), true
	return nil
}

// Ack returns a packet that names the parts that have come, or nil if none came since the last.
func (in *FarewellInbox) Ack(leg uint64) []byte {
	if !in.mustAck {
		return nil
	}
	in.mustAck = false
	bits := make([]byte, (in.count+7)/8)
	for part := range in.parts {
		bits[part/8] |= 1 << (part % 8)
	}
	return legHeader(wire.FarewellAck, leg).AppendPacket(nil, bits)
}

// Message reports false until every part has come.
func (in *FarewellInbox) Message() (message []byte, whole bool) {
	if in.count == 0 || len(in.parts) < in.count {
		return nil, false
	}
	for part := range in.count {
		message = append(message, in.parts[part]...)
	}
	return message, true
}
