// Package link is what one node sends another over core NATS, which may lose messages but keeps their order.
//
// A packet has state, as differences from the packet before, and letters, which arrive once and in order. A receiver
// that finds a packet missing ignores the rest and asks for a full one, which has all the state and every letter that
// was not acked. It has no clock and no socket.
package link

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"github.com/sightline/sightline/internal/codec"
)

// Link is one end.
type Link struct {
	// Each end has a random session, so that the other can tell when it has started again.
	session, peerSession uint64

	sent, fullAt uint64 // the numbers of the last fragment, and of the first of the last full packet
	full         bool
	letters      [][]byte // those not acked
	acked        uint64
	posted       int // how many of letters have been in a packet
	buffer       []byte

	received, read uint64 // the number of the last fragment, and the count of letters
	greeted        uint64 // the peer's session as of the last packet
	broken         bool
	mustAnswer     bool
	partial        []byte
}

// Packet is what Receive returns. Its bytes stay valid.
type Packet struct {
	Tick uint64
	// Full says that State is all that the sender has for the receiver, and Fresh that the sender's end is new.
	Full, Fresh bool
	State       []byte
	Letters     [][]byte
}

const (
	startsFull = 1 << iota
	continues
)

// MaxHeader is the most bytes that a fragment has beside its share of the packet.
const MaxHeader = 2*8 + 4*binary.MaxVarintLen64

// New makes an end whose first packet is full.
func New() *Link { return &Link{session: rand.Uint64() | 1, full: true, broken: true} }

// Post queues a letter, and keeps it.
func (l *Link) Post(letter []byte) { l.letters = append(l.letters, letter) }

// Unacked returns the letters that may not have arrived.
func (l *Link) Unacked() [][]byte { return l.letters }

// Full reports that the next packet must have all the state.
func (l *Link) Full() bool { return l.full }

// Due reports that there is something to send beside state.
func (l *Link) Due() bool { return l.full || l.mustAnswer || l.posted < len(l.letters) }

// Waiting reports that the end needs an ack, or a full packet that it knows of.
func (l *Link) Waiting() bool { return len(l.letters) > 0 || l.broken && l.received > 0 }

// Send cuts a packet into fragments of at most limit bytes, each after prefix. They are valid only during the call.
func (l *Link) Send(prefix []byte, tick uint64, state []byte, limit int, send func(fragment []byte)) {
	var flags uint64
	if l.full {
		flags, l.full, l.fullAt, l.posted = startsFull, false, l.sent+1, 0
	}
	body := appendUvarints(l.buffer[:0], tick, l.acked+uint64(l.posted), uint64(len(l.letters)-l.posted))
	for _, letter := range l.letters[l.posted:] {
		body = codec.AppendBlob(body, letter)
	}
	body = append(body, state...)
	l.posted, l.mustAnswer = len(l.letters), false

	// Each fragment is built after the body, in the same buffer.
	for end, at := len(body), 0; at < end; flags = 0 {
		size := min(end-at, limit-len(prefix)-MaxHeader)
		l.sent++
		if at+size < end {
			flags |= continues
		}
		body = append(l.appendHeader(append(body[:end], prefix...), l.sent, flags), body[at:at+size]...)
		send(body[end:])
		at += size
	}
	l.buffer = body
}

// Answer is Send for an end that cannot yet tell its state. It only acks, or asks for a full packet, if that is due.
func (l *Link) Answer(prefix []byte, send func(fragment []byte)) {
	if l.mustAnswer {
		l.mustAnswer = false
		send(l.appendHeader(slices.Clip(prefix), 0, 0))
	}
}

func (l *Link) appendHeader(to []byte, number, flags uint64) []byte {
	var wanted uint64
	if l.broken {
		wanted = l.received
	}
	to = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(to, l.session), l.peerSession)
	return appendUvarints(to, number, flags, l.read, wanted)
}

func appendUvarints(to []byte, numbers ...uint64) []byte {
	for _, number := range numbers {
		to = binary.AppendUvarint(to, number)
	}
	return to
}

// Break has the peer send a full packet, and ignores all others until it comes.
func (l *Link) Break() { l.broken, l.mustAnswer, l.partial = true, true, nil }

// Receive takes a fragment without its prefix, and keeps it. It returns nil unless that completes a packet.
func (l *Link) Receive(fragment []byte) (*Packet, error) {
	r := codec.Reader{Rest: fragment}
	session, echo := r.Uint64(), r.Uint64()
	number, flags, acked, wanted := r.Uvarint(), r.Uvarint(), r.Uvarint(), r.Uvarint()
	if r.Err != nil {
		return nil, r.Err
	}
	if session != l.peerSession {
		l.peerSession, l.received, l.read, l.broken = session, 0, 0, true
	}
	if echo == l.session {
		l.takeAck(acked, wanted)
	}
	switch {
	case number <= l.received:
		return nil, nil
	case flags&startsFull != 0:
		l.broken, l.partial = false, []byte{startsFull}
	case l.broken || number != l.received+1:
		l.Break()
	}
	l.received = number
	if l.broken {
		return nil, nil
	}
	return l.assemble(r.Rest, flags&continues != 0)
}

func (l *Link) takeAck(acked, wanted uint64) {
	if count := acked - l.acked; acked > l.acked && count <= uint64(l.posted) {
		l.letters, l.acked, l.posted = slices.Delete(l.letters, 0, int(count)), acked, l.posted-int(count)
	}
	l.full = l.full || wanted != 0 && wanted >= l.fullAt
}

// assemble keeps a packet's first flags, and then its fragments so far, in partial.
func (l *Link) assemble(body []byte, more bool) (*Packet, error) {
	if more && l.partial == nil {
		l.partial = []byte{0}
	}
	p := &Packet{}
	if l.partial != nil {
		l.partial = append(l.partial, body...)
		if more {
			return nil, nil
		}
		p.Full, body, l.partial = l.partial[0] == startsFull, l.partial[1:], nil
	}
	r := codec.Reader{Rest: body}
	p.Tick = r.Uvarint()
	next := r.Uvarint()
	for count := r.Uvarint(); count > 0 && r.Err == nil; count, next = count-1, next+1 {
		if letter := r.Blob(); next >= l.read {
			p.Letters = append(p.Letters, letter)
		}
		l.mustAnswer = true
	}
	if r.Err != nil {
		l.Break()
		return nil, r.Err
	}
	p.State, l.read = r.Rest, max(l.read, next)
	p.Fresh, l.greeted = l.greeted != l.peerSession, l.peerSession
	return p, nil
}

// InStepWith reports that the other end has taken in every packet that this one has sent.
func (l *Link) InStepWith(other *Link) bool {
	return !l.full && !other.broken && other.received == l.sent
}
