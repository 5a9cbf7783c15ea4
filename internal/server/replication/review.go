package replication

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
)

// references is what a receiver knows of the references in its client's components and values.
type references struct {
	referrers    dense.Set           // the ids that hold some
	fingerprints dense.Table[uint64] // by id: of those in its components, in this client's ids
}

// reviewing finds what a commit has changed for one player alone.
type reviewing struct {
	*Receiver
	scratch *Scratch
}

// review looks again at every entity whose personal state may have changed. Which ones those are depends on hidden
// things, so looking must itself change nothing: only a difference in what this player may have makes news.
func (r reviewing) review(gained, lost []slot) {
	asked := r.Audiences.Review(r.player)
	slots := append(append(r.scratch.slots[:0], gained...), asked.Slots...)
	if asked.All {
		slots = r.viewer.AppendHeld(slots)
	} else if r.Snap.Notable.Len() > 0 {
		slots = dense.AppendShared(&r.ids, slots, &r.Snap.Notable)
	}
	if r.refs.referrers.Len() > 0 && (slices.ContainsFunc(gained, r.isReferenced) || slices.ContainsFunc(lost, r.isReferenced)) {
		for _, id := range r.refs.referrers.Keys() {
			slots = append(slots, r.entries[id].slot)
		}
	}
	for i, at := range slots {
		if len(slots) > lookAheadAbove {
			dense.Fetch(&r.ids, slots[min(i+2*lookAhead, len(slots)-1)])
			cache.Fetch(&r.entries[r.ids.Get(slots[min(i+lookAhead, len(slots)-1)])])
		}
		if id := r.ids.Get(at); id != 0 {
			r.reviewLink(id, at)
			r.reviewColumns(id, at)
		}
	}
	r.scratch.slots = slots
}

func (r reviewing) isReferenced(at slot) bool {
	return r.Snap.Referenced.Has(r.Snap.Nodes[at].Entity.ID())
}

func (r reviewing) reviewLink(id netID, at slot) {
	link, e := r.Snap.Link(at), &r.entries[id]
	if above := r.ids.Get(link.Above); above != e.above || link.Piece != e.piece {
		e.above, e.piece = above, link.Piece
		r.owe(id, linkNews)
	}
}

func (r reviewing) reviewColumns(id netID, at slot) {
	e, granted, tick := &r.entries[id], r.Audiences.Granted(r.player, at), r.Snap.Tick
	whole, stepped := granted^e.granted|granted&r.Snap.Added.Get(at), uint64(0)
	r.values.dropAll(id, e.granted&^granted)
	e.granted = granted
	refers := false
	for bit := range dense.Ones(granted) {
		if column := r.Snap.PersonalColumn(bit); column.Plan == nil {
			value := column.Values.Get(at)
			r.values.offer(id, bit, value, tick, r.refer, r.scratch)
			refers = refers || len(value.Refs) > 0
		} else if column.Row(at).ChangedAt() == tick {
			stepped |= column.Bit
		}
	}
	if whole|stepped != 0 {
		changes := r.news.changesOf(id, tick)
		changes.whole, changes.stepped = changes.whole|whole, changes.stepped|stepped
		r.owe(id, columnNews)
	}
	if len(r.Snap.Schema.Referring) > 0 {
		refers = r.reviewRefs(id) || refers
	}
	r.refs.referrers.Keep(id, refers)
}

// refer is IDOf for a reference. The client is then told of the id's removal even if its spawn never went out, or it
// would take the reference for one to the id's next entity.
func (r reviewing) refer(target ecs.Entity) netID {
	id := r.IDOf(target)
	r.entries[id].owed &^= unannounced
	return id
}

func (r reviewing) reviewRefs(id netID) (refers bool) {
	const multiplier = 0x9e3779b97f4a7c15
	var fingerprint uint64
	r.eachReferring(id, func(column *snapshot.Column, refs []ecs.Entity) {
		fingerprint = (fingerprint ^ uint64(column.Index+1)) * multiplier
		for _, target := range refs {
			fingerprint = (fingerprint ^ fingerprint>>29 ^ uint64(r.refer(target))) * multiplier
			refers = refers || !target.IsZero()
		}
	})
	if fingerprint != r.refs.fingerprints.Get(id) {
		*r.refs.fingerprints.Put(id) = fingerprint
		r.owe(id, refsNews)
		if r.Snap.Nodes[r.entries[id].slot].ReshapedAt == r.Snap.Tick || r.couldTear(id, r.updates.lagging.has(id)) {
			r.owe(id, linkNews) // which brings the state, and so the components that the references are in
		}
	}
	return refers
}

// couldTear reports whether new references could reach the client at another time than the fields beside them: the first go in
// notices, the others in updates, and either may be put off. With late, one of the two has been.
func (r *Receiver) couldTear(id netID, late bool) (could bool) {
	r.eachReferring(id, func(column *snapshot.Column, _ []ecs.Entity) {
		mixed := column.Bit == 0 && len(column.Plan.Fields) > 0
		could = could || mixed && (late || column.Row(r.entries[id].slot).ChangedAt() == r.Snap.Tick)
	})
	return could
}

// joinLateRefs has the state go with the references that earlier frames left out, or lost.
func (r *Receiver) joinLateRefs() {
	for _, c := range [...]class{urgentClass, personalClass} {
		if len(r.Snap.Schema.Referring) == 0 || r.news.queue(c).count == 0 {
			continue
		}
		for id := range r.news.queue(c).ids.All() {
			if r.entries[id].owed&(refsNews|linkNews|spawnNews) == refsNews && r.couldTear(id, true) {
				r.owe(id, linkNews)
			}
		}
	}
}

// eachReferring visits the plain components with references that the player has of an entity.
func (r *Receiver) eachReferring(id netID, visit func(column *snapshot.Column, refs []ecs.Entity)) {
	e := &r.entries[id]
	for _, referring := range r.Snap.Schema.Referring {
		if column := &r.Snap.Columns[referring.Index]; column.Has(e.slot) && column.Bit&^e.granted == 0 {
			visit(column, column.Refs(e.slot))
		}
	}
}
