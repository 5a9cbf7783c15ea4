package stream

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"

	"github.com/sightline/sightline/internal/parity"
)

// heldParts is how many of the newest parts a client keeps, for parity and while it waits for a missing one.
const heldParts = 512

// Assembler is the client's end of one connection's stream. The zero value has seen nothing.
type Assembler struct {
	// HeadsOnly is for a load generator that acks frames and never reads them. It keeps only the first bytes of each part.
	HeadsOnly bool

	held   []heldPart // a ring, by sequence number, whose length is a power of two
	solver parity.Solver
	frame  []byte

	tick     uint64 // of the last frame returned
	before   uint64 // the last part of an earlier stream
	consumed uint64 // its last part
	newest   uint64 // the last part that is known to have been sent
	restart  uint64 // the first part of the newest restart, which may not be whole yet

	gaps
	received, serverTick uint64
	long                 bool
}

type heldPart struct {
	sequence uint64
	symbol   symbol
	restored bool // from parity, and it has not come itself
}

// AssemblerAfter makes the other end, which ignores the parts up to last.
func AssemblerAfter(last uint64) Assembler {
	return Assembler{before: last, consumed: last, newest: last, gaps: gaps{judged: last}}
}

// Newest is the tick of the last frame that Next returned.
func (a *Assembler) Newest() uint64 { return a.tick }

// ServerTick is the least that the server's tick can be, by the packets that have come.
func (a *Assembler) ServerTick() uint64 { return a.serverTick }

// WantsLongTicks reports that the server may be too far from its last ack to read a short tick.
func (a *Assembler) WantsLongTicks() bool { return a.long || a.tick == 0 }

func (a *Assembler) find(sequence uint64) *heldPart {
	if len(a.held) > 0 {
		if part := &a.held[sequence&uint64(len(a.held)-1)]; part.sequence == sequence && sequence != 0 {
			return part
		}
	}
	return nil
}

func (a *Assembler) symbol(sequence uint64) symbol {
	if part := a.find(sequence); part != nil {
		return part.symbol
	}
	return nil
}

// Add takes a packet. Call Next until it has no frame, before adding another.
func (a *Assembler) Add(data []byte) error {
	p, err := parsePacket(data, a.newest)
	if err != nil {
		return err
	}
	a.received, a.long = a.received+uint64(len(data)), p.flags&longFlag != 0
	if int64(p.sequence) <= int64(a.before) || p.sequence+heldParts/2 < a.newest {
		return nil
	}
	if a.HeadsOnly {
		p.keepHead()
	}
	if !p.isParity() {
		a.addPart(&p)
	} else if p.sequence > a.consumed && p.covers > 0 && uint64(p.covers) <= p.sequence {
		a.newest = max(a.newest, p.sequence)
		a.fit()
		a.solver.AddSum(uint(p.row), p.sequence+1-uint64(p.covers), p.sequence, p.payload, func(sequence uint64) []byte { return a.symbol(sequence) })
	}
	for sequence, row := a.solver.TakeSolved(); sequence != 0; sequence, row = a.solver.TakeSolved() {
		restored := symbol(row).trimmed(a.HeadsOnly)
		if restored == nil {
			return errors.New("parity does not match the packets that it covers")
		}
		if a.find(sequence) == nil && sequence+heldParts/2 >= a.newest {
			a.hold(sequence, restored.flags(), restored.length(), restored.part()).restored = true
		}
	}
	a.countLosses()
	return nil
}

func (a *Assembler) addPart(p *packet) {
	if p.sequence <= a.newest {
		a.noteLate(p.sequence)
	} else if p.flags&moreFlag == 0 {
		a.serverTick++
	}
	a.newest = max(a.newest, p.sequence)
	if part := a.find(p.sequence); part != nil {
		part.restored = false
		return
	}
	a.solver.AddRow(p.sequence, a.hold(p.sequence, p.flags, p.length, p.payload).symbol)
}

func (a *Assembler) hold(sequence uint64, flags byte, length int, part []byte) *heldPart {
	a.fit()
	held := &a.held[sequence&uint64(len(a.held)-1)]
	if size := symbolHeader + len(part); size > cap(held.symbol) { // with room to spare, so that it seldom grows again
		held.symbol = make(symbol, 0, min(2*size+16, symbolHeader+partSize))
	}
	*held = heldPart{sequence: sequence, symbol: appendSymbol(held.symbol[:0], flags, length, part)}
	if flags&restartFlag != 0 {
		a.restart = max(a.restart, sequence)
	}
	return held
}

// fit grows the ring with what waits and with the size of frames, so that a small game's client stays small.
func (a *Assembler) fit() {
	const smallest, framesHeld = 32, 2 * (longestReach + 2)
	need := min(max(smallest, 2*(a.newest-a.consumed)+framesHeld*a.partsPerFrame), heldParts)
	if need <= uint64(len(a.held)) {
		return
	}
	old := a.held
	a.held = make([]heldPart, min(1<<bits.Len64(need), heldParts))
	const smallPart = 32
	room := make([]byte, smallPart*len(a.held))
	for i := range a.held {
		a.held[i].symbol = room[smallPart*i:][:0:smallPart]
	}
	for _, part := range old {
		if at := &a.held[part.sequence&uint64(len(a.held)-1)]; part.sequence > at.sequence {
			*at = part
		}
	}
}

// Next returns the next frame to apply, if there is one. It is valid until the next call.
func (a *Assembler) Next() (tick uint64, frame []byte, err error) {
	first, last := a.consumed+1, a.lastPartOf(a.consumed+1)
	if last == 0 && a.restart > first {
		first, last = a.restart, a.lastPartOf(a.restart)
	}
	if last == 0 {
		return 0, nil, nil
	}
	flags := a.symbol(first).flags()
	frame = a.symbol(first).part()
	if last > first {
		a.frame = a.frame[:0]
		for sequence := first; sequence <= last; sequence++ {
			a.frame = append(a.frame, a.symbol(sequence).part()...)
		}
		frame = a.frame
	}
	tick = a.tick + 1
	if flags&datedFlag != 0 {
		var size int
		tick, size = binary.Uvarint(frame)
		frame = frame[max(size, 0):]
	}
	if int64(tick-a.tick) <= 0 || a.tick == 0 && flags&restartFlag == 0 {
		return 0, nil, fmt.Errorf("a frame of tick %d cannot follow that of tick %d", tick, a.tick)
	}
	a.tick, a.consumed, a.serverTick = tick, last, max(a.serverTick, tick)
	a.partsPerFrame = max(last-first+1, a.partsPerFrame-a.partsPerFrame/4-min(a.partsPerFrame, 1))
	a.solver.DropBefore(last + 1)
	return tick, frame, nil
}

// lastPartOf returns 0 unless the frame that starts at a part is whole.
func (a *Assembler) lastPartOf(first uint64) uint64 {
	for sequence := first; sequence < first+MaxParts; sequence++ {
		if part := a.symbol(sequence); part == nil {
			break
		} else if part.flags()&moreFlag == 0 {
			return sequence
		}
	}
	return 0
}

// Ack describes the stream as it stands.
func (a *Assembler) Ack() Ack {
	return Ack{Tick: a.tick, Newest: a.newest, GivenUp: a.givenUp(), Lost: a.lost, Received: uint16(a.received / ReceivedUnit)}
}
