package replication

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// WriteID appends an id. Mirror.ReadID reads it.
func (r *Receiver) WriteID(w *wire.Writer, id netID) { r.idWidth().WriteID(w, id) }

// writeNotice changes nothing, so that it can be taken back. markSent must follow if it stays. For a living entity it
// returns the place of the bit, so far 0, that tells the client to wait for more of its pieces.
func (r *Receiver) writeNotice(w *wire.Writer, id netID, limit int, scratch *Scratch) (partialBit int) {
	e, width := &r.entries[id], r.idWidth()
	spawning := e.owed&spawnNews != 0
	switch {
	case e.slot == 0:
		width.WriteNotice(w, id, e.fate)
		return 0
	case spawning:
		width.WriteNotice(w, id, frame.Spawn)
		r.writeKey(w, e.slot)
	default:
		width.WriteNotice(w, id, frame.Change)
	}
	partialBit = w.Len()
	w.Flag(false)
	if spawning || w.Flag(e.owed&linkNews != 0) {
		width.WriteLink(w, frame.Link{Above: e.above, Piece: e.piece})
		r.writeState(w, e, scratch)
	}
	if len(r.Snap.Schema.Personal)+len(r.Snap.Schema.Referring) > 0 {
		r.writeItems(w, id, limit)
	}
	return partialBit
}

// writeState tells of a jump too, for a client that has the entity already and would draw it on its way.
func (r *Receiver) writeState(w *wire.Writer, e *entry, scratch *Scratch) {
	jumpedAt := max(r.Snap.Teleports.Get(e.slot), e.since)
	if jumpedAt == e.since && e.owed&revivalNews == 0 {
		jumpedAt = 0
	}
	frame.WriteTickBefore(w, jumpedAt, r.Snap.Tick)
	scratch.encoder.writeState(w, e.slot)
}

func (r *Receiver) writeKey(w *wire.Writer, at slot) {
	if len(r.Snap.Schema.Prefabs) > 0 && w.Flag(r.isKeyed(at)) {
		w.Uint(uint64(r.Snap.Keys.Get(at).Key))
	}
}

// owedColumns returns the personal columns that an id's notice has whole or as gone, and those that it has as a step.
func (r *Receiver) owedColumns(id netID) (whole, stepped uint64) {
	e, changes := &r.entries[id], r.news.columns.Get(id)
	whole, stepped = changes.whole, changes.stepped
	if changes.steppedAt != r.Snap.Tick {
		whole |= stepped
	}
	if e.owed&spawnNews != 0 {
		whole |= e.granted
	}
	return whole, stepped &^ whole
}

func (r *Receiver) writeItems(w *wire.Writer, id netID, limit int) {
	e, columns := &r.entries[id], len(r.Snap.Columns)
	whole, stepped := r.owedColumns(id)
	for bit := range dense.Ones(whole | stepped) {
		switch column := personal(r.Snap, bit); {
		case e.granted&column.Bit == 0:
			frame.WriteItem(w, column.Index, columns, frame.GoneItem)
		case column.Plan == nil:
			if e.owed&spawnNews != 0 {
				r.values.writeWithSpawn(r.Snap, w, id, column, limit)
			}
		case whole&column.Bit != 0:
			frame.WriteItem(w, column.Index, columns, frame.WholeItem)
			frame.WriteWhole(w, column.Plan, column.Words(e.slot))
		default:
			frame.WriteItem(w, column.Index, columns, frame.StepItem)
			column.Layout.Write(w, column.Layout.Steps(column.Row(e.slot)))
		}
	}
	if e.owed&(refsNews|spawnNews|linkNews|columnNews) != 0 {
		r.eachReferring(id, func(column *snapshot.Column, refs []ecs.Entity) {
			if e.owed&(refsNews|spawnNews) != 0 || whole&column.Bit != 0 {
				frame.WriteItem(w, column.Index, columns, frame.RefsItem)
				for _, target := range refs {
					r.WriteID(w, r.IDOf(target))
				}
			}
		})
	}
	w.Flag(false)
}

// markSent moves an id's news to the journal.
func (r *Receiver) markSent(id netID, scratch *Scratch) {
	e := &r.entries[id]
	sent := notice{tick: r.Snap.Tick, id: id, news: e.owed &^ unannounced}
	if e.slot == 0 {
		sent.final = e.fate != frame.Stale
	} else {
		whole, stepped := r.owedColumns(id)
		sent.columns = whole | stepped
		r.news.columns.Delete(id)
		if e.owed&(spawnNews|linkNews) != 0 {
			scratch.joined = append(scratch.joined, id)
		}
		if e.owed&(spawnNews|wholeNews) != 0 {
			e.spawnedIn = uint32(r.Snap.Tick)
		}
		if e.owed&spawnNews != 0 {
			r.values.markSentWithSpawn(id, e.slot, e.granted, r.Snap.Tick, scratch.Tally)
		}
		scratch.Tally.addNotice(r.Snap, e, whole, stepped)
	}
	r.news.journal.Push(sent)
	e.owed = 0
	r.news.move(id, e, noClass)
}

// isSpawned reports whether a client that applies this tick's frame has a living id.
func (r *Receiver) isSpawned(id netID) bool { return r.entries[id].owed&spawnNews == 0 }

// isShown is isSpawned for an entity in the client's world, where an object enters only when it is whole.
func (r *Receiver) isShown(id netID) bool {
	for above := id; above != 0 && len(r.partial) > 0; above = r.entries[above].above {
		if slices.Contains(r.partial, above) {
			return false
		}
	}
	return r.isSpawned(id)
}

// owedPieces lists, by id, the pieces of a root whose spawns are not sent yet.
func (r *Receiver) owedPieces(root netID, scratch *Scratch) []netID {
	scratch.slots = r.Snap.Tree.AppendChildren(scratch.slots[:0], r.entries[root].slot)
	pieces := scratch.slots[:0]
	for _, child := range scratch.slots {
		if id := r.ids.Get(child); r.entries[id].piece && !r.isSpawned(id) {
			pieces = append(pieces, id)
		}
	}
	slices.Sort(pieces)
	return pieces
}
