package replication

import (
	"math/bits"

	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// This file has the format of components, with each writer beside its reader.
//
// A changed field is sent as its low bits: enough to tell it from every value that it had since the baseline. The
// client holds one of those values, whichever frames it got, and takes the nearest that ends so. It needs no history.

// lowWidths are the widths of low bits, chosen in unary. The last stands for whole values.
var lowWidths = [...]uint{4, 6, 8, 12, wholeWidth}

const (
	wholeWidth = 64
	// maskedFields is the most fields that get a changed bit each. More are listed by the gaps between them.
	maskedFields = 8
)

// classOfLength has, by the bits in a travel, the narrowest width with a bit to spare for the sign.
var classOfLength = func() (classes [65]uint8) {
	for length := range classes {
		for uint(length) >= lowWidths[classes[length]] && lowWidths[classes[length]] != wholeWidth {
			classes[length]++
		}
	}
	return classes
}()

func widthClass(travel uint64) uint { return uint(classOfLength[bits.Len64(travel)]) }

func goesWhole(f *schema.Field, width uint) bool { return f.Width-1 < width || width == wholeWidth }

func writeField(w *wire.Writer, f *schema.Field, word uint64, width uint) {
	if goesWhole(f, width) {
		f.WriteWhole(w, word)
	} else {
		w.Put(word&(1<<width-1), width)
	}
}

func readField(r *wire.Reader, f *schema.Field, held uint64, width uint) uint64 {
	if goesWhole(f, width) {
		return f.ReadWhole(r)
	}
	return wire.Nearest(held, r.Bits(width), width)
}

func writeWhole(w *wire.Writer, snap *snapshot.Snapshot, column *snapshot.Column, at slot) {
	fields, words := column.Plan.Fields, snap.Words(column, at, new(snapshot.Room))
	for i := range fields {
		fields[i].WriteWhole(w, words[i])
	}
}

func readWhole(r *wire.Reader, plan *schema.Plan, words []uint64) (changed bool) {
	for i := range plan.Fields {
		word := plan.Fields[i].ReadWhole(r)
		changed, words[i] = changed || word != words[i], word
	}
	return changed
}

// writeDifference needs a component that changed after base.
func writeDifference(w *wire.Writer, snap *snapshot.Snapshot, column *snapshot.Column, at slot, base uint64) {
	var room snapshot.Room
	fields, first, words := column.Plan.Fields, column.Plan.Together, snap.Words(column, at, &room)
	travel, changedAt := snap.Since(column, at, base, &room)
	class := widthClass(travel)
	w.Put(1<<class-1, min(class+1, uint(len(lowWidths))-1))
	listed, next := len(fields)-first > maskedFields, first
	for i := range fields {
		if i >= first {
			changed := changedAt[i-first] > base
			if changed || !listed {
				w.Flag(changed)
			}
			if !changed {
				continue
			}
			if listed {
				w.Uint(uint64(i - next))
				next = i + 1
			}
		}
		writeField(w, &fields[i], words[i], lowWidths[class])
	}
	if listed {
		w.Flag(false)
	}
}

func readDifference(r *wire.Reader, plan *schema.Plan, words []uint64) (changed bool) {
	fields, first, class := plan.Fields, plan.Together, 0
	for class < len(lowWidths)-1 && r.Flag() {
		class++
	}
	listed := len(fields)-first > maskedFields
	for i := 0; i < len(fields) || listed; i++ {
		if i >= first && !r.Flag() {
			if listed {
				break
			}
			continue
		}
		if i >= first && listed {
			if i += r.Below(len(fields)-i, "a field's place"); !r.OK() {
				break
			}
		}
		word := readField(r, &fields[i], words[i], lowWidths[class])
		changed, words[i] = changed || word != words[i], word
	}
	return changed
}

// writeState writes all of an entity's public columns, in place of whatever the client has.
func writeState(w *wire.Writer, snap *snapshot.Snapshot, at slot) {
	writePositionOfState(w, snap, at)
	writeRestOfState(w, snap, at)
}

func writePositionOfState(w *wire.Writer, snap *snapshot.Snapshot, at slot) {
	if position := &snap.Columns[0]; position.HasCell(at) {
		writeInState(w, snap, position, at, 0)
	} else if len(snap.Schema.Public) <= maskedFields {
		w.Flag(false)
	}
}

func writeRestOfState(w *wire.Writer, snap *snapshot.Snapshot, at slot) {
	count, next := len(snap.Schema.Public), 1
	for index := range snap.Nodes[at].PublicColumns() {
		if index > 0 {
			writeInState(w, snap, &snap.Columns[index], at, index-next)
			next = index + 1
		}
	}
	if count <= maskedFields {
		w.Put(0, uint(count-next))
	} else {
		w.Flag(false)
	}
}

func writeInState(w *wire.Writer, snap *snapshot.Snapshot, column *snapshot.Column, at slot, skipped int) {
	if count := len(snap.Schema.Public); count <= maskedFields {
		w.Put(1<<skipped, uint(skipped+1))
	} else {
		w.Put(uint64(column.Index)<<1|1, wire.WidthFor(count)+1)
	}
	writeWhole(w, snap, column, at)
}

// nextInState returns the next column that a state has, from index on, or count after the last.
func nextInState(r *wire.Reader, index, count int) int {
	if count <= maskedFields {
		for index < count && !r.Flag() {
			index++
		}
		return index
	}
	if !r.Flag() {
		return count
	}
	if next := r.Choice(count, "a component's index"); next >= index {
		return next
	}
	r.Fail(errOutOfOrder)
	return count
}

// writeUpdate writes what changed in an entity's public columns after base. It is the same bits for every receiver
// with that baseline. move is 0, or else the update for the position alone, which spares working that out again.
func writeUpdate(w *wire.Writer, snap *snapshot.Snapshot, at slot, base uint64, move record) {
	if position := &snap.Columns[0]; w.Flag(!snap.RestChangedAfter(at, base) && position.HasCell(at) && snap.ChangedAfter(position, at, base)) {
		writeDifference(w, snap, position, at, base)
		return
	}
	count, node, wrote := len(snap.Schema.Public), &snap.Nodes[at], false
	for index := range node.PublicColumns() {
		if node.ReshapedAt <= base && snap.ChangedAfter(&snap.Columns[index], at, base) {
			if wrote {
				w.Flag(true)
			}
			if wrote = true; index == 0 && move != 0 {
				w.Put(move.bits()>>1<<wire.WidthFor(count+1), wire.WidthFor(count+1)+move.length()-1)
			} else {
				writeColumnDifference(w, snap, &snap.Columns[index], at, base)
			}
		}
	}
	if wrote {
		w.Flag(false)
	} else { // a column came or went: the choice past the last column announces a whole state
		w.Put(uint64(count), wire.WidthFor(count+1))
		if teleportedAt := snap.Teleports.Get(at); w.Flag(teleportedAt > base) {
			w.Uint(snap.Tick - teleportedAt)
		}
		writeState(w, snap, at)
	}
}

func writeColumnDifference(w *wire.Writer, snap *snapshot.Snapshot, column *snapshot.Column, at slot, base uint64) {
	w.Put(uint64(column.Index), wire.WidthFor(len(snap.Schema.Public)+1))
	writeDifference(w, snap, column, at, base)
}
