package recording

import (
	"fmt"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/server/events"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/systems/visibility"
)

// Source is where a commit leaves what it found.
type Source struct {
	Snap      *snapshot.Snapshot
	Viewers   *visibility.System
	Audiences *audience.System
	Events    *events.Events
	// Identity may be nil.
	Identity func(ecs.PlayerID) string
}

const (
	// keySeconds lie between two key frames, which bounds the work of a seek.
	keySeconds = 5
	// blocksPerSecond bounds what a crash can lose.
	blocksPerSecond = 2
	// fullBlock is the bytes at which a block ends sooner.
	fullBlock = 1 << 20
)

// Encoder turns commits into blocks.
type Encoder struct {
	Source
	// emit must not keep a block's bytes.
	emit     func(Block) error
	tickRate uint64
	// open has the personal columns that go to all who receive an entity.
	open uint64

	ticks, key, joins wire.Writer
	// The last tick that was encoded, that ended a block, and that had a key frame.
	last, flushed, keyed uint64

	keying keying
	activity
	memorizer
	// private has the slots with a column that is not open, or that had one.
	private dense.Bits
	// values has, by slot and personal bit, the last that was written.
	values       dense.Table[[]*codec.Encoded]
	whole, other dense.Set
	slots        []snapshot.Slot
	patch        []byte
}

// NewEncoder makes one whose first commit is a key frame.
func NewEncoder(source Source, tickRate int, emit func(Block) error) *Encoder {
	return &Encoder{Source: source, emit: emit, tickRate: uint64(tickRate), open: OpenColumns(source.Snap.Schema)}
}

// OpenColumns has the bits of the personal columns that go to all who receive an entity.
func OpenColumns(s *schema.Schema) (open uint64) {
	for _, column := range s.Personal {
		if column.Audience == schema.Everyone {
			open |= column.Bit
		}
	}
	return open
}

// Commit must follow each commit, once its frames are sent.
func (e *Encoder) Commit() error {
	tick, first := e.Snap.Tick, e.keyed == 0
	if len(e.Snap.Nodes) > maxSlots {
		return fmt.Errorf("the world is past the limit of %d entities", maxSlots)
	}
	e.noteJoins(first)
	e.findChanges(first)
	if e.last != 0 {
		e.ticks.Uint(tick - e.last - 1)
		e.writeChanges(&e.ticks)
	}
	e.last = tick
	e.active, e.recorded = e.recorded, e.active
	e.continueKey(&e.ticks)
	if first {
		e.ticks.Rewind(0)
	}
	e.refreshStanding()
	switch {
	case first || tick-e.keyed >= keySeconds*e.tickRate:
		return e.emitKey(first)
	case blocksPerSecond*(tick-e.flushed) >= e.tickRate || e.ticks.Len() >= 8*fullBlock:
		return e.Flush()
	}
	return nil
}

// Prime stands in for Commit before the first tick. It writes nothing, but lets what is lost in the next be remembered.
func (e *Encoder) Prime() {
	e.last = e.Snap.Tick
	e.refreshStanding()
}

func (e *Encoder) noteJoins(all bool) {
	joined := e.Snap.Roster.Joined
	if all {
		joined = e.Snap.Roster.Players
	}
	for _, p := range joined {
		player := Player{ID: p.ID, Joined: e.Snap.Tick}
		if e.Identity != nil {
			player.Identity = e.Identity(p.ID)
		}
		player.write(&e.joins)
	}
}

// Flush ends the block in hand.
func (e *Encoder) Flush() error {
	e.flushed = e.last
	if e.joins.Len() > 0 {
		e.joins.Flag(false)
		if err := e.emitFrom(&e.joins, PlayersBlock); err != nil {
			return err
		}
	}
	if e.ticks.Len() == 0 {
		return nil
	}
	return e.emitFrom(&e.ticks, TicksBlock)
}

// End flushes, and marks the recording as complete.
func (e *Encoder) End() error {
	if err := e.Flush(); err != nil {
		return err
	}
	return e.emit(Block{Kind: EndBlock, Tick: e.last})
}

func (e *Encoder) emitFrom(w *wire.Writer, kind Kind) error {
	defer w.Rewind(0)
	if size := len(w.Bytes()); size > MaxBlock {
		return fmt.Errorf("tick %d takes %d bytes, past the limit of %d", e.last, size, MaxBlock)
	}
	return e.emit(Block{kind, e.last, w.Bytes()})
}

// writeChanges appends one tick. State.readChanges reads it.
func (e *Encoder) writeChanges(w *wire.Writer) {
	width := e.writeSlotWidth(w)
	e.writeRecords(w)
	writeSlots(w, width, e.Snap.Died)
	for _, at := range e.Snap.Died {
		e.values.Delete(at)
		e.private.Remove(at)
		e.standing.Delete(at)
	}
	e.writeSplit(w, func(slots span) { e.writeChanged(w, width, slots) })
	e.writeEvents(w)
	e.writeViews(w, width, e.Snap.Roster.Players, false)
}

// writeChanged appends a list of the entities that have news which no record has.
func (e *Encoder) writeChanged(w *wire.Writer, width frame.IDWidth, slots span) {
	for _, at := range e.whole.Keys() {
		if slots.has(at) {
			e.writeEntity(w, width, at, e.Snap.Nodes[at].Newborn, true)
		}
	}
	for _, at := range e.other.Keys() {
		if slots.has(at) {
			e.writeEntity(w, width, at, false, false)
		}
	}
	w.Flag(false)
}
