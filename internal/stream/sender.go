package stream

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/sightline/sightline/internal/cache"
)

// Sender is the server's end of one connection's stream. The zero value has sent nothing.
type Sender struct {
	sent                uint64 // the number of the last part
	seen                uint64 // the newest that the client has seen
	lastTick, ackedTick uint64
	chainFrom           uint64 // the first part of the last restart, or 0 if the next frame must be one
	loss                lossMeter
	window              window
}

// SenderAfter makes a Sender whose first part follows last, for a connection that has carried another stream.
func SenderAfter(last uint64) Sender { return Sender{sent: last, seen: last} }

// shortDistance is how many parts or ticks may be unacked before sequence numbers are sent whole. The client's acks then
// name their ticks whole too.
const shortDistance = 1 << 14

// Scratch is one thread's working space.
type Scratch struct{ packet, frame, parity []byte }

// Sink takes packets. It must not keep them.
type Sink interface{ Send(packet []byte) error }

// Sent is the sequence number of the last part.
func (s *Sender) Sent() uint64 { return s.sent }

// Seen is the newest that the client has seen.
func (s *Sender) Seen() uint64 { return s.seen }

// Loss is the estimated share of packets that are lost.
func (s *Sender) Loss() float64 { return s.loss.share() }

// IsLossy reports whether even the smallest frames go with parity.
func (s *Sender) IsLossy() bool { return s.loss.parityFor(1) > 0 }

// Restarting reports that the next frame may assume only the frames that were acked.
func (s *Sender) Restarting() bool { return s.chainFrom == 0 }

// Fetch asks for the memory that Send will read.
func (s *Sender) Fetch() {
	if len(s.window.symbols) > 0 {
		cache.FetchSlice(s.window.symbols)
		cache.FetchSlice(s.window.bytes[s.window.symbols[len(s.window.symbols)-1].start:])
	}
}

// ExcuseLosses says that the line is congested. It lasts until the client has counted the losses that this causes.
func (s *Sender) ExcuseLosses() { s.loss.excuse() }

// Acknowledge takes in an ack. Old and repeated ones do no harm.
func (s *Sender) Acknowledge(ack Ack) error {
	if ack.Newest > s.sent {
		return fmt.Errorf("it acked packet %d, but was sent %d", ack.Newest, s.sent)
	}
	s.ackedTick = max(s.ackedTick, ack.Tick)
	if ack.Newest > s.seen {
		s.loss.note(ack.Newest-s.seen, ack.Lost)
		s.seen = ack.Newest
	}
	if ack.GivenUp >= s.chainFrom && !s.Restarting() {
		s.chainFrom = 0
		s.loss.noteRestart()
	}
	return nil
}

func (s *Sender) isLong(tick uint64) bool {
	return s.ackedTick == 0 || s.sent-s.seen > shortDistance || tick-s.ackedTick > shortDistance
}

func (s *Sender) isDated(tick uint64) bool { return s.Restarting() || tick != s.lastTick+1 }

// Room returns how large a tick's frame may be if its packets, with their parity, are to take at most so many bytes.
func (s *Sender) Room(tick uint64, bytes int) int {
	overhead, date := shortHeader, 0
	if s.isLong(tick) {
		overhead = longHeader
	}
	if s.isDated(tick) {
		date = (bits.Len64(tick) + 6) / 7
	}
	packets := min((bytes+MaxPacket-1)/MaxPacket, MaxPackets)
	parts := packets
	if s.loss.parityFor(parts) > 0 {
		for parts > 1 && parts+s.loss.parityFor(parts) > packets {
			parts--
		}
		parts = max(parts, s.loss.leastParts(bytes))
		packets, overhead = parts+s.loss.parityFor(parts), overhead+parityHeader+symbolHeader
	}
	return max(0, parts*min(bytes/max(packets, 1)-overhead, partSize)-date)
}

// Send sends a frame, and as much of its parity as fits in so many bytes. It counts the bytes that it sent.
func (s *Sender) Send(to Sink, tick uint64, frame []byte, bytes int, scratch *Scratch) (sent int, err error) {
	var flags byte
	if s.isDated(tick) {
		scratch.frame = append(binary.AppendUvarint(scratch.frame[:0], tick), frame...)
		frame, flags = scratch.frame, datedFlag
	}
	if s.Restarting() {
		s.chainFrom, flags = s.sent+1, flags|restartFlag
		s.window.clear()
	}
	s.lastTick = tick
	parts := max((len(frame)+partSize-1)/partSize, min(s.loss.leastParts(bytes), len(frame)), 1)
	if parts > MaxParts {
		return 0, fmt.Errorf("a frame of %d bytes is past the limit of %d packets", len(frame), MaxParts)
	}
	parity := s.loss.parityFor(parts)
	if parity > 0 {
		s.window.dropBefore(tick - min(tick, s.loss.reach()))
	} else {
		s.window.clear()
	}

	out := output{to: to, scratch: scratch, long: s.isLong(tick)}
	var part packet
	for ; parts > 0; parts-- {
		size := (len(frame) + parts - 1) / parts // equal parts waste the least parity
		if parts > 1 {
			flags |= moreFlag
		}
		s.sent++
		part.flags, part.sequence, part.payload = flags, s.sent, frame[:size]
		if parity > 0 {
			s.window.add(tick, &part)
		}
		out.send(&part)
		frame, flags = frame[size:], 0
	}
	for ; parity > 0 && out.bytes+s.window.packetSize() <= bytes; parity-- {
		out.send(new(s.window.nextParity(scratch)))
	}
	s.loss.setThrifty(4*out.bytes >= 3*bytes)
	return out.bytes, out.err
}

// output counts what a frame's packets take, and stops at the first error.
type output struct {
	to      Sink
	scratch *Scratch
	long    bool
	bytes   int
	err     error
}

func (o *output) send(p *packet) {
	if o.err != nil {
		return
	}
	if o.long {
		p.flags |= longFlag
	}
	o.scratch.packet = p.append(o.scratch.packet[:0])
	o.bytes += len(o.scratch.packet)
	o.err = o.to.Send(o.scratch.packet)
}
