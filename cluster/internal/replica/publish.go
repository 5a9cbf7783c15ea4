package replica

import (
	"bytes"
	"encoding/binary"

	"github.com/sightline/sightline/cluster/internal/exact"
)

// A change is one part's, encoded once for all feeds.
type change struct {
	kind       *Kind
	start, end int32 // in publisher.changed
	next       int32 // the same entity's, counting from 1
}

type publisher struct {
	queue   []*Entry
	changes []change
	changed []byte
}

// record sets a part of an entity that is the node's own, and reports whether that changed it.
func (w *World) record(e *Entry, k *Kind, data []byte, present bool) bool {
	old, had := e.get(k.Index)
	if had == present && (!had || bytes.Equal(old, data)) {
		return false
	}
	if len(e.deliveries) > 0 {
		start := len(w.changed)
		w.changed = appendChange(w.changed, k.Index, old, had, data, present)
		w.addChange(e, change{kind: k, start: int32(start), end: int32(len(w.changed))})
	}
	if present && had && len(old) == len(data) {
		copy(old, data)
	} else if present {
		e.put(k.Index, data)
	} else {
		e.remove(k.Index)
	}
	e.readdress = e.readdress || k.Index < addressingKinds || k.bit != 0 && (had != present || k.home == inRecord)
	if w.enqueue(e); k.Index == ownerKind || k.Index == pawnKind {
		w.Meet(e.player(k.Index))
	}
	return true
}

func (p *publisher) addChange(e *Entry, c change) {
	p.changes = append(p.changes, c)
	added := int32(len(p.changes))
	if e.firstChange == 0 {
		e.firstChange = added
	} else {
		p.changes[e.lastChange-1].next = added
	}
	e.lastChange = added
}

func (w *World) enqueue(e *Entry) {
	if !e.queued {
		e.queued, w.queue = true, append(w.queue, e)
	}
}

// Readdress has the next Publish ask who needs an entity.
func (w *World) Readdress(e *Entry) {
	e.readdress = true
	w.enqueue(e)
}

// Publish writes all that has changed into the feeds. address is first called for each entity that has left its Calm,
// or changed in a way that bears on who needs it, and should Deliver.
func (w *World) Publish(address func(e *Entry, onlyMoved bool)) {
	w.readPolicies()
	for e := range Fetched(w.queue) {
		if e.Own && (e.moved || e.readdress) {
			address(e, !e.readdress)
		}
	}
	for e := range Fetched(w.queue) {
		for i := range e.deliveries {
			w.send(e, &e.deliveries[i])
		}
		e.queued, e.moved, e.readdress, e.firstChange = false, false, false, 0
	}
	clear(w.queue)
	w.queue, w.changes, w.changed = w.queue[:0], w.changes[:0], w.changed[:0]
}

func (w *World) send(e *Entry, d *delivery) {
	f, parts := d.feed, w.scratch[:0]
	if d.whole {
		if d.whole = false; d.handle == 0 {
			d.handle = f.newHandle()
		}
		parts = e.appendIf(parts, func(kind uint16) bool { return d.takes(w.all[kind]) })
		f.State = exact.AppendBlob(binary.AppendUvarint(appendOp(f.State, wholeOp, e.Identity), uint64(d.handle)), parts)
	} else {
		for at := e.firstChange; at != 0; at = w.changes[at-1].next {
			if c := &w.changes[at-1]; d.takes(c.kind) {
				parts = append(parts, w.changed[c.start:c.end]...)
			}
		}
		if len(parts) > 0 {
			f.State = exact.AppendBlob(binary.AppendUvarint(f.State, changeOp+uint64(d.handle)), parts)
		}
	}
	w.scratch = parts
}
