package recording

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// Name is the number and the generation that an entity had on the server. 0 is none.
type Name uint64

// NameOf names one of the server's entities.
func NameOf(e ecs.Entity) Name {
	if e.IsZero() {
		return 0
	}
	return Name(e.ID())<<32 | Name(e.Generation())
}

func (n Name) write(w *wire.Writer) {
	if w.Flag(n != 0) {
		w.Uint(uint64(n >> 32))
		w.Uint(uint64(n & math.MaxUint32))
	}
}

func readName(r *wire.Reader) Name {
	if !r.Flag() {
		return 0
	}
	return Name(r.Uint()<<32 | r.Uint())
}

// Entity is one as it has been read.
type Entity struct {
	Name  Name
	Birth uint64
	// Slot is 0 for one in a Memory.
	Slot  snapshot.Slot
	Above Name
	// Withheld is set for a piece that does not go with its root.
	Piece, Withheld bool
	Shape           delta.Shape
	// Public is by rank, and Personal by bit.
	Public, Personal []Part
	// ChangedAt is the last tick at which anything of it did.
	ChangedAt, TeleportedAt uint64
	Dead                    bool
}

// Part is a component. It has words if its column has a plan, and else a Value.
type Part struct {
	Column int // its index in the schema
	Refs   []Name
	Value  *Value

	layout *delta.Layout
	row    delta.Row
}

// Words returns one for each field.
func (p *Part) Words() []uint64 { return p.layout.Words(p.row) }

// Value is a stored value or an event, with a blank for each reference. It is never altered.
type Value struct {
	Bytes []byte
	Refs  []Ref
}

// Ref is one of those blanks.
type Ref struct {
	At     int
	Target Name
}

// writeEntity adds to a list. With whole it has the public components, whose changes are otherwise in a record.
func (e *Encoder) writeEntity(w *wire.Writer, width frame.IDWidth, at snapshot.Slot, isNew, whole bool) {
	node := &e.Snap.Nodes[at]
	writeNextSlot(w, width, at)
	if w.Flag(isNew) {
		e.writeIdentity(w, at)
	}
	if w.Flag(whole) {
		w.Flag(e.Snap.Teleports.Get(at) == e.Snap.Tick)
		e.writePublic(w, at, true)
	}
	var before, now []*codec.Encoded
	if node.Personal != 0 || !isNew {
		now = e.values.Get(at)
	}
	if !isNew {
		before = now
	}
	e.writeRest(w, at, node.Personal, before, NameOf)
	e.noteValues(at, now)
	if node.Personal&^e.open != 0 {
		e.private.Add(at)
	}
}

func (s *State) readEntities(r *wire.Reader, width frame.IDWidth) {
	for r.Flag() {
		at := width.ReadID(r)
		entity := s.bySlot.Get(at)
		if r.Flag() {
			entity = s.add(r, at)
		}
		if entity == nil {
			r.Fail(fmt.Errorf("slot %d has no entity", at))
			return
		}
		entity.ChangedAt = s.Tick
		if r.Flag() {
			if r.Flag() {
				entity.TeleportedAt = s.Tick
			}
			s.readPublic(r, entity)
		}
		s.readRest(r, entity)
		if entity.Piece {
			s.pieces.Add(at)
		}
	}
}

func (e *Encoder) writeIdentity(w *wire.Writer, at snapshot.Slot) {
	NameOf(e.Snap.Nodes[at].Entity).write(w)
	w.Uint(e.Snap.Nodes[at].Birth)
}

func readIdentity(r *wire.Reader) *Entity {
	entity := &Entity{Name: readName(r), Birth: r.Uint()}
	if entity.Name == 0 {
		r.Fail(errors.New("an entity has no name"))
	}
	return entity
}

// writePublic appends the shape and each component. withSteps adds what the next tick's record is predicted from.
func (e *Encoder) writePublic(w *wire.Writer, at snapshot.Slot, withSteps bool) {
	shape := &e.Snap.Nodes[at].Shape
	frame.WriteShape(w, shape, len(e.Snap.Public))
	for rank := range shape.All() {
		column := e.Snap.Public[rank]
		row := column.Row(at)
		if w.Flag(withSteps && row.ChangedAt() == e.Snap.Tick) {
			column.Layout.Write(w, column.Layout.Steps(row))
		}
		frame.WriteWhole(w, column.Plan, column.Layout.Words(row))
	}
}

func (s *State) readPublic(r *wire.Reader, entity *Entity) {
	entity.Shape = frame.ReadShape(r, len(s.ranked))
	entity.Public = make([]Part, 0, entity.Shape.Len())
	for rank := range entity.Shape.All() {
		if !r.OK() {
			return
		}
		part := s.newPart(s.ranked[rank].Index)
		if r.Flag() {
			part.layout.Apply(r, part.row, false)
			part.row.Stamp(s.Tick)
		}
		frame.ReadWhole(r, part.layout.Plan, part.Words())
		entity.Public = append(entity.Public, part)
	}
}

func (s *State) newPart(column int) Part {
	part := Part{Column: column, layout: s.layouts[column]}
	if part.layout != nil {
		part.row, part.Refs = make(delta.Row, part.layout.RowWidth()), make([]Name, len(part.layout.Plan.Refs))
	}
	return part
}

// writeRest appends the link, the public components' references, and some personal components. A stored value is a
// patch from the one that before has for its bit.
func (e *Encoder) writeRest(w *wire.Writer, at snapshot.Slot, personal uint64, before []*codec.Encoded, name func(ecs.Entity) Name) {
	snap := e.Snap
	link := snap.Link(at)
	name(snap.Nodes[link.Above].Entity).write(w)
	if w.Flag(link.Piece) {
		w.Flag(e.Viewers.Withheld(at))
	}
	writeRefs := func(column *snapshot.Column) {
		for _, target := range column.Refs(at) {
			name(target).write(w)
		}
	}
	if len(snap.Schema.Referring) > 0 {
		for rank := range snap.Nodes[at].Shape.All() {
			writeRefs(snap.Public[rank])
		}
	}
	w.Bits(personal, uint(len(snap.Schema.Personal)))
	for bit := range dense.Ones(personal) {
		column := snap.PersonalColumn(bit)
		if column.Plan != nil {
			frame.WriteWhole(w, column.Plan, column.Words(at))
			writeRefs(column)
		} else if value, base := column.Values.Get(at), dense.At(before, uint32(bit)); w.Flag(value != base) {
			e.writeValue(w, value, base, name)
		}
	}
}

func (s *State) readRest(r *wire.Reader, entity *Entity) {
	entity.Above, entity.Piece = readName(r), r.Flag()
	entity.Withheld = entity.Piece && r.Flag()
	readRefs := func(part *Part) {
		for i := range part.Refs {
			part.Refs[i] = readName(r)
		}
	}
	for i := range entity.Public {
		readRefs(&entity.Public[i])
	}
	before := entity.Personal
	entity.Personal = nil
	for bit := range dense.Ones(r.Bits(uint(len(s.Schema.Personal)))) {
		if !r.OK() {
			return
		}
		part := s.newPart(len(s.ranked) + bit)
		if at := slices.IndexFunc(before, func(old Part) bool { return old.Column == part.Column }); at >= 0 {
			part.Value = before[at].Value
		}
		switch {
		case part.layout != nil:
			frame.ReadWhole(r, part.layout.Plan, part.Words())
			readRefs(&part)
		case r.Flag():
			part.Value = readValue(r, part.Value)
		case part.Value == nil:
			r.Fail(errors.New("a stored value that was never written is said to be unchanged"))
		}
		entity.Personal = append(entity.Personal, part)
	}
}

// noteValues keeps a slot's stored values in kept, which is nil until it has had one.
func (e *Encoder) noteValues(at snapshot.Slot, kept []*codec.Encoded) {
	clear(kept)
	for bit := range dense.Ones(e.Snap.Nodes[at].Personal) {
		if column := e.Snap.PersonalColumn(bit); column.Plan == nil {
			*dense.Reach(&kept, uint32(bit)) = column.Values.Get(at)
			*e.values.Put(at) = kept
		}
	}
}

// writeValue takes nil for no base.
func (e *Encoder) writeValue(w *wire.Writer, value, base *codec.Encoded, name func(ecs.Entity) Name) {
	bytes := value.Bytes
	if base != nil {
		e.patch = wire.AppendPatch(e.patch[:0], base.Bytes, bytes)
	}
	if w.Flag(base != nil && len(e.patch) < len(bytes)) {
		bytes = e.patch
	}
	w.Blob(bytes)
	for _, ref := range value.Refs {
		w.Flag(true)
		w.Uint(uint64(ref.At))
		name(ref.Entity).write(w)
	}
	w.Flag(false)
}

func readValue(r *wire.Reader, base *Value) *Value {
	patched, value := r.Flag(), &Value{Bytes: r.AppendBlob(nil)}
	var err error
	switch {
	case len(value.Bytes) > codec.MaxValueSize:
		err = fmt.Errorf("a value is past the limit of %d bytes", codec.MaxValueSize)
	case patched && base == nil:
		err = errors.New("a patch has no value to start from")
	case patched:
		value.Bytes, err = wire.ApplyPatch(base.Bytes, value.Bytes, codec.MaxValueSize)
	}
	for free := 0; err == nil && r.Flag(); {
		ref := Ref{r.Below(len(value.Bytes), "a reference's place"), readName(r)}
		if ref.At < free {
			err = errors.New("references are out of order")
		}
		value.Refs, free = append(value.Refs, ref), ref.At+1
	}
	if err != nil {
		r.Fail(err)
	}
	return value
}
