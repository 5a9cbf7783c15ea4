package recording

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// State is the whole world at one tick of a recording, and one player's view of it.
type State struct {
	Schema *schema.Schema
	Tick   uint64
	View   View
	Events []Event

	ranked  []*schema.Column
	layouts []*delta.Layout // by column index
	bySlot  dense.Table[*Entity]
	byName  map[Name]*Entity
	active  dense.Bits
	// pieces has the slots of all pieces, and may have others.
	pieces dense.Bits
	// keying is how far the key frame that it started from has been read.
	keying keying
}

// At returns nil for a slot that has no entity.
func (s *State) At(slot snapshot.Slot) *Entity { return s.bySlot.Get(slot) }

// Find returns nil unless the entity lives.
func (s *State) Find(name Name) *Entity { return s.byName[name] }

// All visits the living entities, in no useful order.
func (s *State) All() iter.Seq[*Entity] {
	return func(yield func(*Entity) bool) {
		for _, entity := range s.bySlot.All() {
			if !yield(*entity) {
				return
			}
		}
	}
}

// Pieces visits the living entities that are pieces.
func (s *State) Pieces(yield func(*Entity) bool) {
	for at := range s.pieces.All() {
		if entity := s.At(at); entity != nil && entity.Piece && !yield(entity) {
			return
		}
	}
}

// add returns nil if the slot or the name is taken.
func (s *State) add(r *wire.Reader, at snapshot.Slot) *Entity {
	entity := readIdentity(r)
	if at == 0 || s.At(at) != nil || s.Find(entity.Name) != nil {
		r.Fail(fmt.Errorf("slot %d cannot take a new entity", at))
		return nil
	}
	entity.Slot, *s.bySlot.Put(at), s.byName[entity.Name] = at, entity, entity
	return entity
}

func (s *State) readChanges(r *wire.Reader) {
	width := frame.ReadIDWidth(r)
	s.readRecords(r)
	for r.Flag() {
		if entity := s.At(width.ReadID(r)); entity != nil { // it may have been born in this tick too
			entity.Dead = true
			s.bySlot.Delete(entity.Slot)
			s.active.Remove(entity.Slot)
			delete(s.byName, entity.Name)
		}
	}
	s.readSplit(r, func(span) { s.readEntities(r, width) })
	s.readEvents(r)
	s.readViews(r, width, false)
	s.continueKey(r)
}

// Cursor moves a State along a tape. After an error other than io.EOF, only Seek may follow.
type Cursor struct {
	State
	tape   Tape
	reader wire.Reader
	// blockEnd is the last tick of the block in hand, and next the first that has not been read, or 0 if that is not known yet.
	blockEnd, next uint64
}

// NewCursor makes one that reads a player's view, or with 0, none. Seek must come first.
func NewCursor(tape Tape, s *schema.Schema, player ecs.PlayerID) *Cursor {
	c := &Cursor{State: State{Schema: s, View: View{Player: player}, ranked: delta.Rank(s)}, tape: tape}
	c.layouts = make([]*delta.Layout, len(s.Columns))
	for i, column := range s.Columns {
		if column.Plan != nil {
			c.layouts[i] = delta.NewLayout(column.Plan)
		}
	}
	return c
}

// ErrNoKey is for a tick that comes before the end of the oldest key frame on a tape.
var ErrNoKey = errors.New("no key frame is whole")

// Seek goes to the last tick that is not after this one, or else to the first.
func (c *Cursor) Seek(tick uint64) error {
	key, err := c.tape.Key(tick)
	if err == nil {
		err = c.seekFrom(key, tick)
	}
	if err != nil || !c.keying.underWay {
		return err
	}
	key, err = c.tape.Key(key.Tick - 1) // the newer key frame had not ended by then
	if err == nil {
		err = c.seekFrom(key, tick)
	}
	if err == nil && c.keying.underWay {
		return fmt.Errorf("%w by tick %d", ErrNoKey, tick)
	}
	return err
}

func (c *Cursor) seekFrom(key Block, tick uint64) error {
	c.Tick, c.blockEnd, c.next = key.Tick, key.Tick, 0
	c.reader.Reset(key.Bytes)
	c.readKey(&c.reader)
	err := c.check()
	for err == nil {
		err = c.Step(tick)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Step goes to the next tick. It returns io.EOF, and stays, if there is none up to limit.
func (c *Cursor) Step(limit uint64) error {
	if c.Tick >= limit {
		return io.EOF
	}
	if c.next == 0 {
		if err := c.findNext(); err != nil {
			return err
		}
	}
	if c.next > limit {
		return io.EOF
	}
	c.Tick, c.next = c.next, 0
	c.readChanges(&c.reader)
	return c.check()
}

func (c *Cursor) findNext() error {
	if c.Tick == c.blockEnd {
		block, err := c.tape.After(c.Tick)
		if err != nil {
			return err
		}
		c.blockEnd = block.Tick
		c.reader.Reset(block.Bytes)
	}
	skipped := c.reader.Uint()
	if skipped >= c.blockEnd-c.Tick {
		return fmt.Errorf("the tick after %d is not in its block", c.Tick)
	}
	c.next = c.Tick + skipped + 1
	return nil
}

func (c *Cursor) check() error {
	err := c.reader.Err()
	if c.Tick == c.blockEnd {
		err = c.reader.Finish()
	}
	if err != nil {
		return fmt.Errorf("tick %d: %w", c.Tick, err)
	}
	return nil
}
