package replication

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// noticeWriter writes what a receiver's client is owed of single ids.
type noticeWriter struct {
	*Receiver
	w       *wire.Writer
	scratch *Scratch
}

// writeNotice changes nothing, so that it can be taken back. markSent must follow if it stays. For a living entity it
// returns the place of the bit, so far 0, that tells the client to wait for more of its pieces.
func (n *noticeWriter) writeNotice(id netID, limit int) (partialBit int) {
	w, e, width := n.w, &n.entries[id], n.idWidth()
	spawning := e.owed&spawnNews != 0
	switch {
	case e.slot == 0:
		width.WriteNotice(w, id, e.fate)
		return 0
	case spawning:
		width.WriteNotice(w, id, frame.Spawn)
		n.writeKey(e.slot)
	default:
		width.WriteNotice(w, id, frame.Change)
	}
	partialBit = w.Len()
	w.Flag(false)
	if spawning || w.Flag(e.owed&linkNews != 0) {
		width.WriteLink(w, frame.Link{Above: e.above, Piece: e.piece})
		n.writeState(e)
	}
	if len(n.Snap.Schema.Personal)+len(n.Snap.Schema.Referring) > 0 {
		n.writeItems(id, limit)
	}
	return partialBit
}

// writeState tells of a jump too, for a client that has the entity already and would draw it on its way.
func (n *noticeWriter) writeState(e *entry) {
	jumpedAt := max(n.Snap.Teleports.Get(e.slot), e.since)
	if jumpedAt == e.since && e.owed&revivalNews == 0 {
		jumpedAt = 0
	}
	frame.WriteTickBefore(n.w, jumpedAt, n.Snap.Tick)
	n.scratch.encoder.writeState(n.w, e.slot)
}

func (n *noticeWriter) writeKey(at slot) {
	if len(n.Snap.Schema.Prefabs) > 0 && n.w.Flag(n.isKeyed(at)) {
		n.w.Uint(uint64(n.Snap.Keys.Get(at).Key))
	}
}

// owedColumns returns the personal columns that an id's notice has whole or as gone, and those that it has as a step.
func (n *noticeWriter) owedColumns(id netID) (whole, stepped uint64) {
	e, changes := &n.entries[id], n.news.columns.Get(id)
	whole, stepped = changes.whole, changes.stepped
	if changes.steppedAt != n.Snap.Tick {
		whole |= stepped
	}
	if e.owed&spawnNews != 0 {
		whole |= e.granted
	}
	return whole, stepped &^ whole
}

func (n *noticeWriter) writeItems(id netID, limit int) {
	w, e, columns := n.w, &n.entries[id], len(n.Snap.Columns)
	whole, stepped := n.owedColumns(id)
	for bit := range dense.Ones(whole | stepped) {
		switch column := n.Snap.PersonalColumn(bit); {
		case e.granted&column.Bit == 0:
			frame.WriteItem(w, column.Index, columns, frame.GoneItem)
		case column.Plan == nil:
			if e.owed&spawnNews != 0 {
				n.values.writeWithSpawn(n.Snap, w, id, column, limit)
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
		n.eachReferring(id, func(column *snapshot.Column, refs []ecs.Entity) {
			if e.owed&(refsNews|spawnNews) != 0 || whole&column.Bit != 0 {
				frame.WriteItem(w, column.Index, columns, frame.RefsItem)
				for _, target := range refs {
					n.WriteID(w, n.IDOf(target))
				}
			}
		})
	}
	w.Flag(false)
}

// markSent moves an id's news to the journal.
func (n *noticeWriter) markSent(id netID) {
	e := &n.entries[id]
	sent := notice{tick: n.Snap.Tick, id: id, news: e.owed &^ unannounced}
	if e.slot == 0 {
		sent.final = e.fate != frame.Stale
	} else {
		whole, stepped := n.owedColumns(id)
		sent.columns = whole | stepped
		n.news.columns.Delete(id)
		if e.owed&(spawnNews|linkNews) != 0 {
			n.scratch.joined = append(n.scratch.joined, id)
		}
		if e.owed&(spawnNews|wholeNews) != 0 {
			e.spawnedIn = uint32(n.Snap.Tick)
		}
		if e.owed&spawnNews != 0 {
			n.values.markSentWithSpawn(id, e.slot, e.granted, n.Snap.Tick, n.scratch.Tally)
		}
		n.scratch.Tally.addNotice(e, whole, stepped)
	}
	n.news.journal.Push(sent)
	e.owed = 0
	n.news.move(id, e, noClass)
}

// owedPieces lists, by id, the pieces of a root whose spawns are not sent yet.
func (n *noticeWriter) owedPieces(root netID) []netID {
	n.scratch.slots = n.Snap.Tree.AppendChildren(n.scratch.slots[:0], n.entries[root].slot)
	pieces := n.scratch.slots[:0]
	for _, child := range n.scratch.slots {
		if id := n.ids.Get(child); n.entries[id].piece && !n.isSpawned(id) {
			pieces = append(pieces, id)
		}
	}
	slices.Sort(pieces)
	return pieces
}
