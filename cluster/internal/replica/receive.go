package replica

import (
	"slices"

	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/ecs"
)

// Receive takes the state of a packet. letters is called when its entities are there, and those that it drops have not
// yet gone. The dead stay until Bury. After an error the source must start again from full state.
func (w *World) Receive(source uint64, state []byte, full bool, letters func()) error {
	var dropped []*Entry
	r := exact.Reader{Rest: state}
	for len(r.Rest) > 0 {
		op, record := r.Take(1)[0], Record{ID: r.Uint64()}
		if op != changeOp {
			record.Epoch, record.Region = r.Uvarint(), uint16(r.Uvarint())
		}
		var err error
		switch e := w.byID[record.ID]; {
		case op >= ops || record.ID == 0:
			r.Fail("an operation is of no known kind, or names no entity")
		case op == wholeOp:
			err = w.receiveWhole(source, record, r.Blob(), full)
		case op == changeOp:
			err = w.receiveChange(source, e, r.Blob())
		case e == nil || e.Own || record.Epoch < e.Epoch:
		case op == movedOp:
			e.Epoch, e.Region = record.Epoch, record.Region
			w.orphan(e, true)
		case op == dropOp:
			e.Epoch, e.source, e.inTransit, dropped = record.Epoch, 0, false, append(dropped, e)
		default:
			e.Epoch, e.dead, w.dying = record.Epoch, true, append(w.dying, e)
		}
		if err != nil {
			r.Fail(err.Error())
		}
	}
	if full && r.Err == nil {
		dropped = w.appendUnconfirmed(dropped, source)
	}
	w.showHeld()
	letters()
	for _, e := range dropped {
		if e.source == 0 && !e.inTransit && w.byID[e.ID] == e {
			w.drop(e)
		}
	}
	return r.Err
}

func (w *World) receiveWhole(source uint64, record Record, parts []byte, full bool) error {
	if e := w.byID[record.ID]; e != nil && (e.Own || record.Epoch < e.Epoch) || record.Epoch < w.tombs[record.ID].epoch {
		return nil
	}
	if err := w.readParts(parts, &record, nil); err != nil {
		return err
	}
	delete(w.tombs, record.ID)
	e := w.entry(record.ID)
	former := e.Parts
	e.dead = false
	e.Record, e.source, e.recorded, e.inTransit, e.confirmed = record, source, true, false, full
	delete(w.orphans, e)
	w.replace(e, former)
	return nil
}

// replace shows a record that has changed. If it hangs from one that has not come yet, it waits for the end of the
// packet, which may bring that, so that a copy that is shown never goes for a moment.
func (w *World) replace(e *Entry, former []Part) {
	if id, _ := e.above(); id != 0 && (w.byID[id] == nil || !w.byID[id].Shown) {
		w.held[e] = struct{}{}
	} else if _, waits := w.held[e]; !waits {
		w.show(e, former)
	}
}

func (w *World) receiveChange(source uint64, e *Entry, parts []byte) error {
	if e == nil || e.source != source {
		return nil
	}
	_, waits := w.held[e]
	live := e.Shown && !waits && w.Scene.Alive(e.Entity)
	return w.readParts(parts, &e.Record, func(k *Kind) {
		if k.Index == parentKind || k.Index == pieceKind {
			live, w.held[e] = false, struct{}{}
		} else if live {
			data, present := e.part(k.Index)
			w.apply(e, k, data, present)
		}
	})
}

// showHeld writes each anew, since it is not known which of its parts the world has.
func (w *World) showHeld() {
	for e := range w.held {
		w.show(e, nil)
	}
}

func (w *World) appendUnconfirmed(list []*Entry, source uint64) []*Entry {
	for _, e := range w.byID {
		if e.source == source && !e.confirmed {
			e.source, list = 0, append(list, e)
		}
		e.confirmed = false
	}
	return list
}

// Bury removes the copies that have died. Until then any node's events can still name them.
func (w *World) Bury() {
	// Those that die together must all be marked first, or a child would be taken for one that only lost its parent.
	dead := slices.DeleteFunc(w.dying, func(e *Entry) bool { return e.Own || !e.dead || w.byID[e.ID] != e })
	for _, e := range dead {
		e.Shown = false
	}
	for _, e := range dead {
		if w.tombs[e.ID] = (tomb{e.Epoch, *w.Now, true}); w.Scene.Alive(e.Entity) {
			w.holdChildren(e)
		}
		w.forget(e)
	}
	clear(dead)
	w.dying = dead[:0]
}

// drop gives up a copy, but not while one of the node's own entities hangs from it.
func (w *World) drop(e *Entry) {
	if e.Own || !e.recorded || e.dead {
		return
	}
	if e.Shown && !w.Gateway && w.bearsOwn(e) {
		w.orphan(e, false)
		e.expiresAt = 0
		return
	}
	w.tombs[e.ID] = tomb{e.Epoch, *w.Now, false}
	e.Parts, e.source, e.recorded = nil, 0, false
	delete(w.held, e)
	delete(w.orphans, e)
	w.hide(e)
}

func (w *World) bearsOwn(e *Entry) bool {
	return slices.ContainsFunc(w.AppendTree(nil, e), func(beneath *Entry) bool { return beneath.Own })
}

// Rewrite shows again the copies that name a player whom the node had taken for gone.
func (w *World) Rewrite(player ecs.PlayerID) {
	for _, e := range w.byID {
		if named := e.Players(); e.Shown && slices.Contains(named[:], player) {
			w.show(e, nil)
		}
	}
}

func (w *World) orphan(e *Entry, inTransit bool) {
	if e.recorded {
		e.source, e.inTransit, e.expiresAt = 0, inTransit, *w.Now+w.Patience
		w.orphans[e] = struct{}{}
	}
}

// Orphan keeps the copies of a node that is gone for a while, since another may take its regions.
func (w *World) Orphan(source uint64) {
	for _, e := range w.byID {
		if e.source == source {
			w.orphan(e, false)
		}
	}
}

// Supersede drops the copies from a region's former workers, now that the one that claimed it has sent its own.
func (w *World) Supersede(region uint16, claim uint64) {
	for _, e := range w.byID {
		if e.recorded && e.Region == region && e.Epoch < claim && !e.inTransit {
			w.drop(e)
		}
	}
}
