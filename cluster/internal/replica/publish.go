package replica

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/schema"
)

// Feed is what a worker has to say to one other node.
type Feed struct {
	Node    uint64
	Gateway bool
	// State is the operations for the next packet.
	State []byte
	// ends are the operations that ended a copy lately, oldest first.
	ends []end
}

type end struct {
	op   byte
	tick uint64
	of   Record
}

func (w *World) endCopy(f *Feed, op byte, r *Record) {
	for len(f.ends) > 0 && f.ends[0].tick+w.Patience < *w.Now {
		f.ends = f.ends[1:]
	}
	f.State, f.ends = appendEnd(f.State, op, r), append(f.ends, end{op, *w.Now, Record{ID: r.ID, Epoch: r.Epoch, Region: r.Region}})
}

// Restart begins a full packet with how copies have lately ended. The state alone would not tell an entity that died
// from one that was handed over, nor end a copy that the receiver still has from the worker before.
func (f *Feed) Restart() {
	f.State = f.State[:0]
	for i := range f.ends {
		f.State = appendEnd(f.State, f.ends[i].op, &f.ends[i].of)
	}
}

func (f *Feed) reach() reach {
	if f.Gateway {
		return toGateways
	}
	return toGhosts
}

// A delivery says that a node has a copy of an entity, with which private columns.
type delivery struct {
	feed    *Feed
	granted uint64
	// whole is set until it has been sent the whole record.
	whole bool
}

func (d *delivery) takes(k *Kind) bool {
	return k.goes&d.feed.reach() != 0 && (!d.feed.Gateway || k.bit&^d.granted == 0)
}

// A change is one part's, encoded once for all feeds.
type change struct {
	kind       *Kind
	start, end int32 // in publisher.changed
}

type publisher struct {
	queue   []*Entry
	changed []byte
}

// record sets a part of an entity that is the node's own, and reports whether that changed it.
func (w *World) record(e *Entry, k *Kind, data []byte, present bool) bool {
	old, had := e.part(k.Index)
	if had == present && (!had || bytes.Equal(old, data)) {
		return false
	}
	if len(e.deliveries) > 0 {
		start := len(w.changed)
		w.changed = appendChange(w.changed, k.Index, old, had, data, present)
		e.changes = append(e.changes, change{k, int32(start), int32(len(w.changed))})
	}
	if present {
		e.put(k.Index, data)
	} else {
		e.remove(k.Index)
	}
	e.moved = e.moved || k == w.position
	e.readdress = e.readdress || k.Index < addressingKinds || k.bit != 0 && (had != present || k.home == inRecord)
	if w.enqueue(e); k.Index == ownerKind || k.Index == pawnKind {
		w.Meet(e.player(k.Index))
	}
	return true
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

// Resend has the next Publish send a feed the whole of an entity, if it has it.
func (w *World) Resend(e *Entry, feed *Feed) {
	for i := range e.deliveries {
		if e.deliveries[i].feed == feed {
			e.deliveries[i].whole = true
			w.enqueue(e)
		}
	}
}

// Deliver says which feeds need an entity. needs says whether a gateway has a player in a private column's audience.
func (w *World) Deliver(e *Entry, feeds []*Feed, needs func(gateway uint64, player ecs.PlayerID, allies bool) bool) {
	e.readdress = false
	e.deliveries = slices.DeleteFunc(e.deliveries, func(d delivery) bool {
		dropped := !slices.Contains(feeds, d.feed)
		if dropped {
			w.endCopy(d.feed, dropOp, &e.Record)
		}
		return dropped
	})
	for _, feed := range feeds {
		at := slices.IndexFunc(e.deliveries, func(d delivery) bool { return d.feed == feed })
		if at < 0 {
			at, e.deliveries = len(e.deliveries), append(e.deliveries, delivery{feed: feed, whole: true})
		}
		d := &e.deliveries[at]
		if granted := w.grant(e, feed, needs); granted != d.granted || d.whole {
			d.granted, d.whole = granted, true
			w.enqueue(e)
		}
	}
}

func (w *World) grant(e *Entry, feed *Feed, needs func(uint64, ecs.PlayerID, bool) bool) (granted uint64) {
	for _, k := range w.private {
		if _, has := e.part(k.Index); !has || !feed.Gateway {
			continue
		}
		var wanted bool
		if k.column.Audience == schema.Custom {
			wanted = slices.ContainsFunc(w.membersOf(e, k.column), func(p ecs.PlayerID) bool { return needs(feed.Node, p, false) })
		} else {
			wanted = needs(feed.Node, w.Scene.Owner(e.Entity), k.column.Audience == schema.Team)
		}
		if wanted {
			granted |= k.bit
		}
	}
	return granted
}

// Holders visits the nodes that have a copy of an entity.
func (e *Entry) Holders(visit func(*Feed)) {
	for _, d := range e.deliveries {
		visit(d.feed)
	}
}

// Publish writes all that has changed into the feeds. address is first called for each entity that has moved, or
// changed in a way that bears on who needs it, and should Deliver.
func (w *World) Publish(address func(e *Entry, onlyMoved bool)) {
	w.readPolicies()
	for i := 0; i < len(w.queue); i++ {
		if e := w.queue[i]; e.Own && (e.moved || e.readdress) {
			address(e, !e.readdress)
		}
	}
	for _, e := range w.queue {
		for i := range e.deliveries {
			w.send(e, &e.deliveries[i])
		}
		e.queued, e.moved, e.readdress, e.changes = false, false, false, e.changes[:0]
	}
	clear(w.queue)
	w.queue, w.changed = w.queue[:0], w.changed[:0]
}

func (w *World) send(e *Entry, d *delivery) {
	parts := w.scratch[:0]
	if d.whole {
		for _, p := range e.Parts {
			if d.takes(w.all[p.Kind]) {
				parts = appendChange(parts, p.Kind, nil, false, p.Bytes, true)
			}
		}
		d.whole, d.feed.State = false, exact.AppendBlob(appendEnd(d.feed.State, wholeOp, &e.Record), parts)
	} else {
		for _, c := range e.changes {
			if d.takes(c.kind) {
				parts = append(parts, w.changed[c.start:c.end]...)
			}
		}
		if len(parts) > 0 {
			d.feed.State = exact.AppendBlob(binary.LittleEndian.AppendUint64(append(d.feed.State, changeOp), e.ID), parts)
		}
	}
	w.scratch = parts
}

// retire tells those who have a copy why no more will come from this node.
func (w *World) retire(e *Entry, op byte, region uint16) {
	w.Ended(e)
	e.Region = region
	for _, d := range e.deliveries {
		w.endCopy(d.feed, op, &e.Record)
	}
	e.Own, e.deliveries = false, nil
}

// Names reports whether it may depend on where some player is who needs an entity, or which parts of it.
func (w *World) Names(e *Entry) bool {
	return slices.ContainsFunc(e.Parts, func(p Part) bool {
		return p.Kind == policyKind || p.Kind >= ownerKind && p.Kind <= sightKind || p.Kind == keyKind || w.all[p.Kind].bit != 0
	})
}
