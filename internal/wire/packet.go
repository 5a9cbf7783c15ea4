package wire

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/sightline/sightline/internal/dense"
)

// Kind says what a packet is part of.
type Kind uint8

// The kinds of packet. Their numbers, and the header's layout, are the same in every protocol version.
const (
	Hello       Kind = 1 + iota // client to server, until the first frame arrives
	Frame                       // server to client
	Reply                       // client to server: acks, inputs and commands
	Farewell                    // either way: a part of the last commands or events of a session
	FarewellAck                 // the parts of a farewell that have come
)

const (
	// MaxParts is the most packets in one message.
	MaxParts = 64
	// MaxHeader is the most bytes that a packet spends before its payload.
	MaxHeader = 11
	// PartSize is the payload of every packet of a message but its last.
	PartSize = 1100 - MaxHeader

	kindMask  = 0x0f
	splitFlag = 0x10
	longFlag  = 0x20
	drawsFlag = 0x40
)

// Header starts every packet.
type Header struct {
	Kind Kind
	// Tick is whole if Long is set, and else only its low 16 bits are sent.
	Tick uint64
	Long bool
	// Draws is set in the replies of a client that interpolates.
	Draws       bool
	Part, Parts int
}

// PartsFor counts the packets that a message of so many bytes takes.
func PartsFor(size int) int { return max(1, (size+PartSize-1)/PartSize) }

// AppendPacket appends the header, and the part of message that it names.
func (h Header) AppendPacket(packet, message []byte) []byte {
	first := len(packet)
	packet = append(packet, byte(h.Kind))
	if h.Draws {
		packet[first] |= drawsFlag
	}
	if h.Long {
		packet[first] |= longFlag
		packet = binary.LittleEndian.AppendUint64(packet, h.Tick)
	} else {
		packet = binary.LittleEndian.AppendUint16(packet, uint16(h.Tick))
	}
	if h.Parts > 1 {
		packet[first] |= splitFlag
		packet = append(packet, byte(h.Part), byte(h.Parts))
	}
	return append(packet, message[h.Part*PartSize:min(len(message), (h.Part+1)*PartSize)]...)
}

// ParsePacket splits a packet. A short tick is taken as the one closest to near.
func ParsePacket(packet []byte, near uint64) (h Header, payload []byte, err error) {
	var r Reader
	r.Reset(packet)
	first := r.Bits(8)
	h = Header{Kind: Kind(first & kindMask), Long: first&longFlag != 0, Draws: first&drawsFlag != 0, Parts: 1}
	if h.Long {
		h.Tick = r.Bits(64)
	} else {
		h.Tick = Nearest(near, r.Bits(16), 16)
	}
	if first&splitFlag != 0 {
		h.Part, h.Parts = int(r.Bits(8)), int(r.Bits(8))
	}
	payload = packet[len(packet)-r.Left()/8:]
	switch {
	case h.Kind < Hello || h.Kind > FarewellAck || first&^(kindMask|splitFlag|longFlag|drawsFlag) != 0:
		err = fmt.Errorf("no packet starts with the byte %#02x", first)
	case !r.OK() || h.Part < h.Parts-1 && len(payload) < PartSize:
		err = ErrTruncated
	case h.Part >= h.Parts || h.Parts > MaxParts:
		err = fmt.Errorf("a packet claims to be part %d of %d", h.Part+1, h.Parts)
	case len(payload) > PartSize:
		err = errors.New("a packet is too long")
	}
	return h, payload, err
}

// Nearest returns the number closest to near that ends in the given low bits.
func Nearest(near, low uint64, width uint) uint64 {
	return near + uint64(int64((low-near)<<((64-width)&63))>>((64-width)&63))
}

// Assembly gathers the parts of one message. Its memory follows the parts that came, not those announced.
type Assembly struct {
	Tick    uint64
	Parts   int
	Arrived int
	parts   [][]byte
	have    uint64
}

// Start forgets any earlier message.
func (a *Assembly) Start(h Header) { a.Tick, a.Parts, a.Arrived, a.have = h.Tick, h.Parts, 0, 0 }

// Add reports whether the message is now whole.
func (a *Assembly) Add(h Header, payload []byte) (whole bool, err error) {
	if h.Parts != a.Parts {
		return false, fmt.Errorf("one message claims both %d and %d parts", a.Parts, h.Parts)
	}
	if a.have>>h.Part&1 == 0 {
		part := dense.Reach(&a.parts, uint32(h.Part))
		*part = append((*part)[:0], payload...)
		a.have |= 1 << h.Part
		a.Arrived++
	}
	return a.Arrived == a.Parts, nil
}

// AppendMessage appends a message that is whole.
func (a *Assembly) AppendMessage(message []byte) []byte {
	for _, part := range a.parts[:a.Parts] {
		message = append(message, part...)
	}
	return message
}
