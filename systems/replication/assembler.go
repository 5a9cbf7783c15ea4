package replication

import "github.com/sightline/sightline/internal/wire"

// Assembler puts a client's frames together from their packets, and keeps count of what goes missing.
// The zero value has seen none.
type Assembler struct {
	applied ticks
	partial [8]wire.Assembly // one with no Parts is free
	frame   []byte
	// Of the packets of recent frames, how many there were, and how many were missing from the frames given up.
	packets, missing float64
}

// Newest is the tick of the last frame that Add returned.
func (a *Assembler) Newest() uint64 { return a.applied.newest }

// Add returns a frame if the packet completes one that is newer than all before it. The caller must apply it.
// The frame is valid until the next call.
func (a *Assembler) Add(h wire.Header, payload []byte) (frame []byte, whole bool, err error) {
	if int64(h.Tick-a.applied.newest) <= 0 {
		return nil, false, nil
	}
	if frame = payload; h.Parts > 1 {
		assembly := a.assemblyFor(h)
		if assembly == nil {
			return nil, false, nil
		}
		if whole, err = assembly.Add(h, payload); !whole {
			return nil, false, err
		}
		a.frame = assembly.AppendMessage(a.frame[:0])
		frame = a.frame
	} else {
		a.count(1, 0)
	}
	a.applied.add(h.Tick)
	for i := range a.partial {
		if a.partial[i].Tick <= h.Tick {
			a.close(&a.partial[i])
		}
	}
	return frame, true, nil
}

// assemblyFor makes room by giving up the oldest frame. It returns nil if that is the packet's own.
func (a *Assembler) assemblyFor(h wire.Header) *wire.Assembly {
	oldest := &a.partial[0]
	for i := range a.partial {
		if assembly := &a.partial[i]; assembly.Tick == h.Tick {
			return assembly
		} else if assembly.Tick < oldest.Tick {
			oldest = assembly
		}
	}
	if oldest.Tick > h.Tick {
		return nil
	}
	a.close(oldest)
	oldest.Start(h)
	return oldest
}

func (a *Assembler) close(assembly *wire.Assembly) {
	if assembly.Parts != 0 {
		a.count(assembly.Parts, assembly.Parts-assembly.Arrived)
		assembly.Start(wire.Header{})
	}
}

func (a *Assembler) count(packets, missing int) {
	const remembered = 400 // packets
	if a.packets, a.missing = a.packets+float64(packets), a.missing+float64(missing); a.packets > remembered {
		a.packets, a.missing = a.packets/2, a.missing/2
	}
}

// Ack asks for frames of a size at which about six in ten arrive whole. Frames of which nothing came do not count, so
// an outage shrinks nothing.
func (a *Assembler) Ack() Ack {
	loss := (a.missing + 1) / (a.packets + 2*initialParts)
	return Ack{a.applied, min(max(int(0.5/loss), 1), MaxFrameParts)}
}
