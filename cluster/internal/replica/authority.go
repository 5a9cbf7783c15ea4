package replica

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/sightline/sightline/ecs"
)

// Whole returns all that goes with the authority over an entity. It shares memory with the entry.
// Stored values are read again, which finds the edits that went round the store.
func (w *World) Whole(e *Entry, mail []byte) Record {
	for _, k := range w.stored {
		w.read(e, k, w.value(e, k))
	}
	whole := e.Record
	whole.Parts = make([]Part, 0, len(e.Parts)+len(w.carried)+1)
	for _, p := range e.Parts {
		if w.all[p.Kind].goes&withAuthority != 0 {
			whole.Parts = append(whole.Parts, p)
		}
	}
	for _, k := range w.carried {
		if value := w.value(e, k); value != nil {
			data, err := k.encode(nil, value, w)
			if err != nil {
				w.lost = &ecs.EntityError{Entity: e.Entity, Err: fmt.Errorf("its %s cannot go to another worker: %w", k.Name, err)}
				continue
			}
			whole.Parts = append(whole.Parts, Part{k.Index, data})
		}
	}
	if len(mail) > 0 {
		whole.put(mailKind, mail)
	}
	return whole
}

// LeftOut names what Whole has just left out of some entities, if anything.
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
	e.Parts = slices.DeleteFunc(e.Parts, func(p Part) bool { return w.all[p.Kind].goes&toGhosts == 0 })
	w.Scene.Tag(e.Entity, w.ghost, true)
	w.orphan(e, true)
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

// CheckRecords refuses those that no worker could have written.
func (w *World) CheckRecords(records []Record) error {
	for _, r := range records {
		for i, p := range r.Parts {
			if int(p.Kind) >= len(w.all) || w.all[p.Kind].goes&withAuthority == 0 || i > 0 && p.Kind <= r.Parts[i-1].Kind {
				return fmt.Errorf("entity %d has a part of kind %d, which is unknown or out of order", r.ID, p.Kind)
			}
		}
		if r.ID == 0 {
			return errors.New("an entity has no id")
		}
	}
	return nil
}

var errNothingAbove = errors.New("what it hung from is not on the worker that it came to")

// Assume makes records the node's own, oldest first, and keeps their memory. holders have copies of them.
// One whose parent is not here is detached, and a piece without its root is lost.
func (w *World) Assume(records []Record, region uint16, epoch uint64, holders []*Feed) (assumed []*Entry) {
	slices.SortFunc(records, func(a, b Record) int { return cmp.Compare(a.ID, b.ID) })
	for _, record := range records {
		if e := w.entry(record.ID); !e.Own {
			record.Region, record.Epoch = region, epoch
			e.Record, e.Own, e.recorded, e.source, e.inTransit = record, true, true, 0, false
			e.dead = false
			delete(w.orphans, e)
			delete(w.tombs, e.ID)
			w.held[e], assumed = struct{}{}, append(assumed, e)
		}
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
	e.Parts = slices.DeleteFunc(e.Parts, func(p Part) bool { return p.Kind != mailKind && w.all[p.Kind].goes&toGhosts == 0 })
	for _, k := range w.all {
		if _, has := e.part(k.Index); has && k.twin != nil {
			w.read(e, k.twin, w.value(e, k))
		}
	}
	w.Audiences.MarkDirty(e.Entity)
	w.unseen = append(w.unseen, e)
	w.Readdress(e)
	return true
}

// TakeMail returns what Whole was given with an entity.
func (e *Entry) TakeMail() []byte {
	mail, _ := e.part(mailKind)
	e.remove(mailKind)
	return mail
}
