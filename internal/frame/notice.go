package frame

import "github.com/sightline/sightline/internal/wire"

// Op is what a notice says of its entity. A notice is news for one player alone.
type Op uint8

// The ops. Change is the zero value.
const (
	Change Op = iota
	Hidden
	Destroyed
	Stale
	Spawn
)

// WriteNotice starts the next of a list of notices. The list ends with a 0.
func (width IDWidth) WriteNotice(w *wire.Writer, id NetID, op Op) {
	head, length := uint64(id)<<1|1, 1+uint(width)
	if op == Spawn {
		w.Put(head|1<<length, length+1)
	} else {
		w.Put(head|uint64(op)<<(length+1), length+3)
	}
}

// ReadNotice reads what WriteNotice wrote, after its first bit.
func (width IDWidth) ReadNotice(r *wire.Reader) (NetID, Op) {
	id := width.ReadID(r)
	if r.Flag() {
		return id, Spawn
	}
	return id, Op(r.Bits(2))
}

// Link is what an entity hangs from.
type Link struct {
	Above NetID
	Piece bool
}

// WriteLink appends a link.
func (width IDWidth) WriteLink(w *wire.Writer, link Link) {
	if w.Flag(link.Above != 0) {
		w.Flag(link.Piece)
		width.WriteID(w, link.Above)
	}
}

// ReadLink reads what WriteLink wrote.
func (width IDWidth) ReadLink(r *wire.Reader) (link Link) {
	if r.Flag() {
		link.Piece = r.Flag()
		link.Above = width.ReadID(r)
	}
	return link
}

// Item is what a notice says of one component.
type Item uint8

// The items.
const (
	GoneItem  Item = iota
	WholeItem      // for a stored value, a chunk
	StepItem       // its change in this tick
	RefsItem
)

// WriteItem starts the next of a list of items, for one of so many columns. The list ends with a 0.
func WriteItem(w *wire.Writer, column, columns int, item Item) {
	width := wire.WidthFor(columns)
	w.Put((uint64(item)<<width|uint64(column))<<1|1, 3+width)
}

// ReadItem reads what WriteItem wrote, after its first bit.
func ReadItem(r *wire.Reader, columns int) (column int, item Item) {
	column = r.Choice(columns, "a component's index")
	return column, Item(r.Bits(2))
}
