package replica

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/ecs"
)

// Record is all that goes with the authority over an entity, in handovers and checkpoints. It is stored as its ID in
// 8 bytes, and then its Parts and its Mail, each after its length.
type Record struct {
	ID uint64
	Parts
	// Mail is the worker's own business.
	Mail []byte
}

// AppendRecord appends an entity's. Stored values are read again, which finds the edits that went round the store.
func (w *World) AppendRecord(to []byte, e *Entry, mail []byte) []byte {
	for _, k := range w.stored {
		w.read(e, k, w.value(e, k))
	}
	w.whole = e.appendIf(w.whole[:0], func(kind uint16) bool { return w.all[kind].goes&withAuthority != 0 })
	for _, k := range w.carried {
		if value := w.value(e, k); value != nil && w.encode(e, k, value) {
			w.whole = append(appendHeader(w.whole, k.Index, len(w.scratch)), w.scratch...)
		}
	}
	return exact.AppendBlob(exact.AppendBlob(binary.LittleEndian.AppendUint64(to, e.ID), w.whole), mail)
}

// ParseRecords refuses those that no worker could have written. Any goroutine may call it.
func (w *World) ParseRecords(data []byte) (records []Record, err error) {
	r := exact.Reader{Rest: data}
	for len(r.Rest) > 0 && err == nil {
		record := Record{ID: r.Uint64(), Parts: r.Blob(), Mail: r.Blob()}
		if record.Parts, err = w.parseParts(record.Parts, withAuthority); record.ID == 0 {
			r.Fail("an entity has no id")
		}
		records = append(records, record)
	}
	return records, cmp.Or(r.Err, err)
}

// LeftOut names what AppendRecord has just left out of some entities, if anything.
func (w *World) LeftOut(entries []*Entry) error {
	if err := w.lost; err != nil {
		w.lost = nil
		return err
	}
	for _, e := range entries {
		if e.unknown != nil {
			return &ecs.EntityError{Entity: e.Entity, Err: e.unknown}
		}
	}
	for typ, values := range w.Scene.Stores() {
		if w.local[typ] || slices.ContainsFunc(w.all, func(k *Kind) bool { return k.home == inStore && k.typ == typ }) {
			continue
		}
		for _, e := range entries {
			if values.Find(e.Entity) != nil {
				return &ecs.EntityError{Entity: e.Entity, Err: errLeftBehind(typ)}
			}
		}
	}
	return nil
}

// Yield makes a ghost of an entity that is on its way to a region.
func (w *World) Yield(e *Entry, region uint16) {
	w.retire(e, movedOp, region)
	e.recorded = true
	for _, k := range w.carried {
		w.apply(e, k, nil, false)
	}
	w.keepGhostParts(e)
	w.Scene.Tag(e.Entity, w.ghost, true)
	w.orphan(e, true)
}

func (w *World) keepGhostParts(e *Entry) {
	e.Parts = e.appendIf(e.Parts[:0], func(kind uint16) bool { return w.all[kind].goes&toGhosts != 0 })
}

// Abandon drops the entities of a region that another worker has taken.
func (w *World) Abandon(entries []*Entry) {
	for _, e := range entries {
		w.retire(e, dropOp, e.Region)
		e.recorded = true
	}
	for _, e := range entries {
		w.drop(e)
	}
}

var errNothingAbove = errors.New("what it hung from is not on the worker that it came to")

// Assume makes records the node's own, oldest first, and keeps their memory. holders have copies of them.
// One whose parent is not here is detached, and a piece without its root is lost.
func (w *World) Assume(records []Record, region uint16, epoch uint64, holders []*Feed) (assumed []*Entry) {
	slices.SortFunc(records, func(a, b Record) int { return cmp.Compare(a.ID, b.ID) })
	for _, record := range records {
		if e := w.entry(record.ID); !e.Own {
			w.renew(e, Identity{record.ID, epoch, region}, record.Parts)
			e.Own, assumed = true, append(assumed, e)
		}
	}
	for e := range Fetched(assumed) {
		w.show(e, nil)
	}
	w.showHeld()
	for _, e := range assumed {
		if id, piece := e.above(); !e.Shown && !piece && !w.Dead(id) && (w.byID[id] == nil || !w.byID[id].Own) {
			w.Snap.Report(&ecs.EntityError{Entity: e.Entity, Err: errNothingAbove})
			e.remove(parentKind)
		}
	}
	w.showHeld()
	return slices.DeleteFunc(assumed, func(e *Entry) bool { return !w.settleIn(e, holders) })
}

func (w *World) settleIn(e *Entry, holders []*Feed) bool {
	for _, feed := range holders {
		e.deliveries = append(e.deliveries, delivery{feed: feed, whole: true})
	}
	if !e.Shown {
		w.retire(e, deadOp, e.Region)
		w.forget(e)
		return false
	}
	w.keepGhostParts(e)
	for _, k := range w.twinned {
		if e.has(k.Index) {
			w.read(e, k.twin, w.value(e, k))
		}
	}
	w.Audiences.MarkDirty(e.Entity)
	w.unseen = append(w.unseen, e)
	w.Readdress(e)
	return true
}
