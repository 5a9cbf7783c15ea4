// Package stream carries a server's frames to one client, in order, over packets that may be lost, repeated or reordered.
//
// Each frame assumes that the client has the one before. On a link that loses packets the Sender adds parity over the
// last few ticks, from which the Assembler rebuilds what is missing. When that fails, the client says so in its Ack,
// and the server restarts the stream with a frame that assumes only what was acked.
package stream

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/sightline/sightline/internal/parity"
	"github.com/sightline/sightline/internal/wire"
)

const (
	// MaxPackets is the most in one tick, parity included, unless a single entity needs more.
	MaxPackets = 32
	// MaxPacket is the size of the largest.
	MaxPacket = wire.PartSize + wire.MaxHeader
	// MaxBytes is what MaxPackets hold.
	MaxBytes = MaxPackets * MaxPacket
	// MaxParts is the most packets into which any frame is cut.
	MaxParts = 128

	// partSize lets the parity of the largest parts fit in a packet with the longest header.
	partSize = MaxPacket - longHeader - parityHeader - symbolHeader

	shortHeader  = 1 + 2
	longHeader   = 1 + 8
	parityHeader = 2
	symbolHeader = 2
)

// The bits of a packet's first byte, above its wire.Kind.
const (
	kindMask    = 0x07
	datedFlag   = 0x08 // the part starts with the frame's tick, which is otherwise one more than the last
	moreFlag    = 0x10 // the frame has another part
	longFlag    = 0x20 // the sequence number is whole
	restartFlag = 0x40 // the part starts a frame that does not assume the one before
	parityFlag  = 0x80 // it holds parity in place of a part

	// partFlags are those that parity restores with a part.
	partFlags = datedFlag | moreFlag | restartFlag
)

// A packet holds a part of a frame, or parity.
type packet struct {
	flags byte
	// sequence numbers the part, from 1. Parity has the number of the last part that it covers.
	sequence uint64
	// covers counts those parts, and row chooses their coefficients.
	covers, row byte
	payload     []byte
	length      int // of the payload as it came
}

func (p *packet) isParity() bool { return p.flags&parityFlag != 0 }

// keepHead keeps as much as holds a frame's tick. Parity works byte by byte, so it can still restore that much.
func (p *packet) keepHead() {
	size := binary.MaxVarintLen64
	if p.isParity() {
		size += symbolHeader
	}
	p.payload = p.payload[:min(len(p.payload), size)]
}

func (p *packet) append(to []byte) []byte {
	to = append(to, byte(wire.Frame)|p.flags)
	if p.flags&longFlag != 0 {
		to = binary.LittleEndian.AppendUint64(to, p.sequence)
	} else {
		to = binary.LittleEndian.AppendUint16(to, uint16(p.sequence))
	}
	if p.isParity() {
		to = append(to, p.covers, p.row)
	}
	return append(to, p.payload...)
}

// IsFramePacket tells the packets of this package from those that wire.ParsePacket reads.
func IsFramePacket(data []byte) bool {
	return len(data) > 0 && wire.Kind(data[0]&kindMask) == wire.Frame
}

// parsePacket takes a short sequence number as the one closest to near.
func parsePacket(data []byte, near uint64) (p packet, err error) {
	var r wire.Reader
	r.Reset(data)
	p.flags = byte(r.Bits(8))
	if p.flags&longFlag != 0 {
		p.sequence = r.Bits(64)
	} else {
		p.sequence = wire.Nearest(near, r.Bits(16), 16)
	}
	longest := partSize
	if p.isParity() {
		p.covers, p.row, longest = byte(r.Bits(8)), byte(r.Bits(8)), symbolHeader+partSize
	}
	p.length = r.Left() / 8
	p.payload = data[len(data)-p.length:]
	switch {
	case !IsFramePacket(data):
		err = fmt.Errorf("no packet of a frame starts with the byte %#02x", p.flags)
	case !r.OK():
		err = wire.ErrTruncated
	case len(p.payload) > longest:
		err = errors.New("a packet is too long")
	case p.covers > parity.MaxCovered:
		err = fmt.Errorf("parity covers %d packets, past the limit of %d", p.covers, parity.MaxCovered)
	}
	return p, err
}

// A symbol is a part as parity protects it: its length and flags in symbolHeader bytes, and then the part.
type symbol []byte

const symbolLengthBits = 11

func appendSymbol(to []byte, flags byte, length int, part []byte) symbol {
	to = binary.LittleEndian.AppendUint16(to, uint16(length)|uint16(flags&partFlags)<<8)
	return append(to, part...)
}

func (s symbol) flags() byte { return s[1] & partFlags }

func (s symbol) part() []byte { return s[symbolHeader:] }

func (s symbol) length() int { return int(binary.LittleEndian.Uint16(s) & (1<<symbolLengthBits - 1)) }

// trimmed cuts off the zeros with which parity padded a symbol. It returns nil for one that makes no sense.
func (s symbol) trimmed(headOnly bool) symbol {
	if len(s) < symbolHeader || len(s) < symbolHeader+s.length() && !headOnly {
		return nil
	}
	return s[:min(len(s), symbolHeader+s.length())]
}

// Ack is what a client tells the server of the stream.
type Ack struct {
	// Tick is that of the newest frame applied, or 0.
	Tick uint64
	// Newest is the highest sequence number seen.
	Newest uint64
	// GivenUp is the number of a part that is too late to wait for, or 0.
	GivenUp uint64
	// Lost counts the parts that never came, and Received all bytes in units of ReceivedUnit. Both wrap round.
	Lost     uint8
	Received uint16
}

// ReceivedUnit is in bytes.
const ReceivedUnit = 32

// Write appends all but the tick, which travels in the packet's header.
func (a Ack) Write(w *wire.Writer) {
	w.Uint(a.Newest)
	w.Put(uint64(a.Lost)|uint64(a.Received)<<8, 24)
	if w.Flag(a.GivenUp != 0) {
		w.Uint(a.Newest - a.GivenUp)
	}
}

// ReadAck reads what Write wrote.
func ReadAck(r *wire.Reader, tick uint64) Ack {
	a := Ack{Tick: tick, Newest: r.Uint()}
	counts := r.Bits(24)
	a.Lost, a.Received = uint8(counts), uint16(counts>>8)
	if r.Flag() {
		a.GivenUp = a.Newest - r.Uint()
	}
	return a
}
