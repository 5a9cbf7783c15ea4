package replica

import (
	"bytes"
	"encoding/binary"

	"github.com/sightline/sightline/internal/codec"
)

// A change is one part's, encoded once for all feeds.
type change struct {
	kind       *Kind
	start, end int32 // in Publisher.changed
	next       int32 // the same entity's, counting from 1
}

// Publisher keeps the records of a worker's own entities, and writes their changes into the feeds of the nodes that need them.
type Publisher struct {
	// Unlogged have changed in a way that a crash must not undo. The worker's log empties it.
	Unlogged *Set

	index    *Index
	policies *PolicyRecords

	scratch []byte
	queue   []*Entry
	changes []change
	changed []byte
}

// record sets a part of an entity that is the node's own, and reports whether that changed it.
func (p *Publisher) record(e *Entry, k *Kind, data []byte, present bool) bool {
	old, had := e.get(k.Index)
	if had == present && (!had || bytes.Equal(old, data)) {
		return false
	}
	if len(e.deliveries) > 0 {
		start := len(p.changed)
		p.changed = appendChange(p.changed, k.Index, old, had, data, present)
		p.addChange(e, change{kind: k, start: int32(start), end: int32(len(p.changed))})
	}
	if present && had && len(old) == len(data) {
		copy(old, data)
	} else if present {
		e.put(k.Index, data)
	} else {
		e.remove(k.Index)
	}
	e.readdress = e.readdress || k.Index < addressingKinds || k.bit != 0 && (had != present || k.home == inRecord)
	p.enqueue(e)
	if !k.volatile {
		p.Unlogged.Add(e)
	}
	if k.Index == ownerKind || k.Index == pawnKind {
		p.index.config.Enrol(e.player(k.Index))
	}
	return true
}

func (p *Publisher) recordPolicies() {
	for _, e := range p.policies.changed {
		e.policyChanged = false
		if !e.Own || !p.index.scene.Alive(e.Entity) {
			continue
		}
		p.scratch = p.policies.encode(p.scratch[:0], e, &p.index.config.Engine.Snap.Roster)
		p.record(e, p.index.all[policyKind], p.scratch, len(p.scratch) > 0)
	}
	p.policies.changed = p.policies.changed[:0]
}

// NoteTeleport records one of an entity that is the node's own.
func (p *Publisher) NoteTeleport(e *Entry) {
	p.record(e, p.index.all[teleportKind], binary.AppendUvarint(nil, *p.index.config.Now), true)
}

func (p *Publisher) addChange(e *Entry, c change) {
	p.changes = append(p.changes, c)
	added := int32(len(p.changes))
	if e.firstChange == 0 {
		e.firstChange = added
	} else {
		p.changes[e.lastChange-1].next = added
	}
	e.lastChange = added
}

func (p *Publisher) enqueue(e *Entry) {
	if !e.queued {
		e.queued, p.queue = true, append(p.queue, e)
	}
}

// Readdress has the next Publish ask who needs an entity.
func (p *Publisher) Readdress(e *Entry) {
	e.readdress = true
	p.enqueue(e)
}

// Publish writes all that has changed into the feeds. address is first called for each entity that has left its Leeway,
// or changed in a way that bears on who needs it, and should Deliver.
func (p *Publisher) Publish(address func(e *Entry, onlyMoved bool)) {
	p.recordPolicies()
	for e := range Fetched(p.queue) {
		if e.Own && (e.moved || e.readdress) {
			address(e, !e.readdress)
		}
	}
	for e := range Fetched(p.queue) {
		for i := range e.deliveries {
			p.send(e, &e.deliveries[i])
		}
		e.queued, e.moved, e.readdress, e.firstChange = false, false, false, 0
	}
	clear(p.queue)
	p.queue, p.changes, p.changed = p.queue[:0], p.changes[:0], p.changed[:0]
}

func (p *Publisher) send(e *Entry, d *delivery) {
	f, parts := d.feed, p.scratch[:0]
	if d.whole || f.Foreign && e.firstChange != 0 {
		d.whole = false
		if d.handle == 0 {
			d.handle = f.newHandle()
		}
		parts = e.appendIf(parts, func(kind uint16) bool { return d.takes(p.index.all[kind]) })
		f.State = codec.AppendBlob(binary.AppendUvarint(appendOp(f.State, wholeOp, e.Identity), uint64(d.handle)), parts)
	} else {
		for at := e.firstChange; at != 0; at = p.changes[at-1].next {
			if c := &p.changes[at-1]; d.takes(c.kind) {
				parts = append(parts, p.changed[c.start:c.end]...)
			}
		}
		if len(parts) > 0 {
			f.State = codec.AppendBlob(binary.AppendUvarint(f.State, changeOp+uint64(d.handle)), parts)
		}
	}
	p.scratch = parts
}
