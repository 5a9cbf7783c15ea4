package replication

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
)

// review looks again at every entity whose personal state may have changed. Which ones those are depends on hidden
// things, so looking must itself change nothing: only a difference in what this player may have makes news.
func (r *Receiver) review(gained, lost []slot, scratch *Scratch) {
	asked := r.Audiences.Review(r.player)
	slots := append(append(scratch.slots[:0], gained...), asked.Slots...)
	if asked.All {
		slots = r.viewer.AppendHeld(slots)
	} else if r.Snap.Notable.Len() > 0 {
		slots = dense.AppendShared(&r.ids, slots, &r.Snap.Notable)
	}
	if r.referrers.Len() > 0 && (slices.ContainsFunc(gained, r.isReferenced) || slices.ContainsFunc(lost, r.isReferenced)) {
		for _, id := range r.referrers.Keys() {
			slots = append(slots, r.entries[id].slot)
		}
	}
	for _, at := range slots {
		if id := r.ids.Get(at); id != 0 {
			r.reviewLink(id, at)
			r.reviewColumns(id, at, scratch)
		}
	}
	scratch.slots = slots
}

func (r *Receiver) isReferenced(at slot) bool {
	return r.Snap.Referenced.Has(r.Snap.Nodes[at].Entity.ID())
}

// news returns an id's exception, which now lasts until this tick or a later one is acked.
func (r *Receiver) news(id NetID) *exception {
	x := r.except(id)
	x.newsAt = r.Snap.Tick
	return x
}

func (r *Receiver) reviewLink(id NetID, at slot) {
	link, e := r.Snap.Link(at), &r.entries[id]
	if above := r.ids.Get(link.Above); above != e.above || link.Piece != e.piece {
		e.above, e.piece, r.news(id).linkAt = above, link.Piece, r.Snap.Tick
	}
}

func (r *Receiver) personal(bit int) *snapshot.Column {
	return &r.Snap.Columns[len(r.Snap.Schema.Public)+bit]
}

func (r *Receiver) reviewColumns(id NetID, at slot, scratch *Scratch) {
	e, granted := &r.entries[id], r.Audiences.Granted(r.player, at)
	if regranted := granted ^ e.granted; regranted != 0 {
		x := r.news(id)
		x.regranted, x.regrantedAt, e.granted = x.regranted|regranted, r.Snap.Tick, granted
		r.values.dropAll(id, regranted&^granted)
	}
	refers := false
	for bit := range dense.Ones(granted) {
		if column := r.personal(bit); column.Plan == nil {
			value := column.Values.Get(at)
			r.values.offer(r, id, bit, value, scratch)
			refers = refers || len(value.Refs) > 0
		} else if r.Snap.ChangedAfter(column, at, r.Snap.Tick-1) {
			r.news(id)
		}
	}
	if len(r.Snap.Schema.Referring) > 0 || refers {
		refers = r.reviewRefs(id) || refers
	}
	r.referrers.Keep(id, refers)
}

// refer is IDOf for a reference. The client is then told of the id's removal even if its spawn never went out, or it
// would take the reference for one to the id's next entity.
func (r *Receiver) refer(target ecs.Entity) NetID {
	id := r.IDOf(target)
	if x := r.exception(id); x != nil {
		x.announced = true
	}
	return id
}

// eachReferring visits the plain components with references that the player has of an entity.
func (r *Receiver) eachReferring(id NetID, visit func(column *snapshot.Column, refs []ecs.Entity)) {
	e := &r.entries[id]
	for _, referring := range r.Snap.Schema.Referring {
		if column := &r.Snap.Columns[referring.Index]; column.HasCell(e.slot) && column.Bit&^e.granted == 0 {
			visit(column, column.Cell(e.slot).Refs(column.Plan))
		}
	}
}

func (r *Receiver) reviewRefs(id NetID) (refers bool) {
	const multiplier = 0x9e3779b97f4a7c15
	var fingerprint uint64
	r.eachReferring(id, func(column *snapshot.Column, refs []ecs.Entity) {
		fingerprint = (fingerprint ^ uint64(column.Index+1)) * multiplier
		for _, target := range refs {
			fingerprint = (fingerprint ^ fingerprint>>29 ^ uint64(r.refer(target))) * multiplier
			refers = refers || !target.IsZero()
		}
	})
	if fingerprint != r.fingerprints.Get(id) {
		*r.fingerprints.Put(id), r.news(id).refsAt = fingerprint, r.Snap.Tick
	}
	return refers
}
